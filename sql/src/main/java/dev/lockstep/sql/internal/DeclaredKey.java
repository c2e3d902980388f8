package dev.lockstep.sql.internal;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A CREATE UNIQUE INDEX of plain columns, which gives a view its key, or may be a table's replica identity. */
record DeclaredKey(String index, RelationName relation, List<Name> columns) {
    /** Nothing for a partial index or one of expressions, which says nothing of whole columns. */
    static Optional<DeclaredKey> read(Tokens tokens) {
        tokens.expect("create unique index");
        String index = "";
        while (!tokens.take("on")) {
            index = tokens.next().value();
        }
        tokens.take("only");
        RelationName relation = tokens.relationName();
        if (tokens.take("using")) {
            tokens.next();
        }
        tokens.expect("(");
        List<Name> columns = new ArrayList<>();
        do {
            if (!tokens.peek().isName()
                    || tokens.peek(1).is("(")
                    || tokens.peek(1).is(".")) {
                return Optional.empty();
            }
            columns.add(tokens.name());
            tokens.skipItem();
        } while (tokens.take(","));
        return tokens.remaining().stream().anyMatch(token -> token.is("where"))
                ? Optional.empty()
                : Optional.of(new DeclaredKey(index, relation, columns));
    }

    List<Integer> indexesIn(List<String> names) {
        for (Name column : columns) {
            if (!names.contains(column.text())) {
                throw column.location()
                        .unknown("the view has no column " + column, column.text(), names)
                        .with(Fact.COLUMN, column.text());
            }
        }
        return names().stream().map(names::indexOf).toList();
    }

    List<String> names() {
        return columns.stream().map(Name::text).distinct().toList();
    }
}
