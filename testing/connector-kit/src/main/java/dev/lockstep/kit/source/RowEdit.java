package dev.lockstep.kit.source;

import org.jspecify.annotations.Nullable;

/**
 * A change that the kit asks a {@link SourceFixture} to make. Each of the kit's tables has the columns {@code id integer
 * PRIMARY KEY} and {@code amount bigint}.
 *
 * @param table one of {@link SourceKit#TABLES}
 * @param id the row's key
 * @param before the old amount, or null for an insert
 * @param after the new amount, or null for a delete
 */
public record RowEdit(
        String table,
        int id,
        @Nullable Long before,
        @Nullable Long after) {
    /** The change as an INSERT, UPDATE or DELETE, for a system that speaks SQL. */
    public String sql() {
        if (before == null) {
            return "INSERT INTO " + table + " (id, amount) VALUES (" + id + ", " + after + ")";
        }
        return (after == null ? "DELETE FROM " + table : "UPDATE " + table + " SET amount = " + after) + " WHERE id = "
                + id;
    }
}
