package dev.lockstep.mysql.ddl.internal;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A foreign key whose action changes its own table. Before MySQL 9.6, no server logs those changes.
 *
 * @param constraint its name, or empty
 * @param deletes whether it removes rows
 * @param updates whether it changes its columns
 */
public record Cascade(String constraint, List<String> columns, boolean deletes, boolean updates) {
    /** The cascade in the definition of a constraint or a column, if there is one. */
    static Optional<Cascade> of(TokenCursor element) {
        boolean deletes = element.has("on delete cascade");
        boolean updates = element.has("on delete set", "on update cascade", "on update set");
        if (!deletes && !updates) {
            return Optional.empty();
        }
        TokenCursor words = element.copy();
        if (!MySqlTable.atConstraint(words)) {
            return Optional.of(new Cascade("", List.of(words.name()), deletes, updates));
        }
        String name =
                words.take("constraint if not exists", "constraint") && !words.at("foreign key") ? words.name() : "";
        return Optional.of(new Cascade(name, MySqlTable.firstNames(words), deletes, updates));
    }

    /** The cascades that one action of an ALTER TABLE adds. */
    static List<Cascade> addedBy(TokenCursor action) {
        if (!action.take("add column", "add")) {
            return List.of();
        }
        action.take("if not exists");
        return (action.at("(") ? action.group() : List.of(action))
                .stream().flatMap(element -> of(element).stream()).toList();
    }

    /** The same foreign key after its columns have been renamed. */
    public Cascade renaming(UnaryOperator<String> newName) {
        return new Cascade(constraint, columns.stream().map(newName).toList(), deletes, updates);
    }

    /** The columns whose values it changes. */
    public List<String> updated() {
        return updates ? columns : List.of();
    }

    /** Whether it deletes rows or changes their keys, which concerns a view whichever columns that reads. */
    public boolean displacesRows(List<String> key) {
        return deletes || updated().stream().anyMatch(column -> key.stream().anyMatch(column::equalsIgnoreCase));
    }

    /** For people. */
    public String cause() {
        return "the foreign key " + (constraint.isEmpty() ? columns : constraint) + (deletes ? " deletes" : " changes")
                + " rows with no trace in the binary log, so the result would keep them as they were";
    }
}
