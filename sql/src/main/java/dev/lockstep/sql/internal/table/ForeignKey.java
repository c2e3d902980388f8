package dev.lockstep.sql.internal.table;

import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A foreign key whose action changes the rows of its own table.
 *
 * @param targets the parent's columns, or none for its primary key
 * @param deletes whether it removes rows, as opposed to changing its columns
 * @param followsUpdates whether it has an action ON UPDATE
 */
record ForeignKey(
        @Nullable String constraint,
        List<String> columns,
        RelationName parent,
        List<String> targets,
        boolean deletes,
        boolean followsUpdates) {
    /** Looks ahead from REFERENCES, and leaves the cursor there. */
    static Optional<ForeignKey> at(Tokens references, @Nullable String constraint, List<Name> columns) {
        Tokens tokens = references.copy();
        tokens.expect("references");
        RelationName parent = tokens.relationName();
        List<Name> targets = tokens.at("(") ? tokens.names() : List.of();
        boolean deletes = false;
        boolean sets = false;
        boolean followsUpdates = false;
        for (; !tokens.atItemEnd() && !tokens.at("references"); tokens.skip()) {
            deletes |= tokens.at("on delete cascade");
            sets |= tokens.at("on delete set");
            followsUpdates |= tokens.at("on update cascade") || tokens.at("on update set");
        }
        return deletes || sets || followsUpdates
                ? Optional.of(
                        new ForeignKey(constraint, texts(columns), parent, texts(targets), deletes, followsUpdates))
                : Optional.empty();
    }

    private static List<String> texts(List<Name> names) {
        return names.stream().map(Name::text).toList();
    }

    ForeignKey withColumns(List<String> renamed) {
        return new ForeignKey(constraint, renamed, parent, targets, deletes, followsUpdates);
    }

    /** A row that keeps an old key, or has none, cannot be found again, whichever columns a view reads. */
    Caveat caveat(Relation table, List<String> parentKey, boolean isAccepted) {
        List<String> key = keyOf(table);
        Set<String> changed =
                deletes || key.isEmpty() || !Collections.disjoint(key, columns) ? Set.of() : Set.copyOf(columns);
        if (isAccepted) {
            return new Caveat(
                    Caveat.Hazard.CASCADE,
                    table.name(),
                    changed,
                    "the foreign key " + columns + " changes rows, and MySQL sends no event for them");
        }
        // A change of primary key comes as a delete and an insert.
        boolean needsDelete = !followsUpdates || targets.isEmpty() || parentKey.containsAll(targets);
        return new Caveat(Caveat.Hazard.FOREIGN_KEY, table.name(), changed, needsDelete ? parent.name() : "");
    }

    static List<String> keyOf(Relation table) {
        return table.schema().key().orElse(List.of()).stream()
                .map(table.schema().names()::get)
                .toList();
    }
}
