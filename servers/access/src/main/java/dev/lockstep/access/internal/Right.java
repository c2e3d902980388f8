package dev.lockstep.access.internal;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.RelationName;

/**
 * A permission to read one table, one schema or everything. A right or a table without a schema counts as being in
 * {@code public}.
 */
public record Right(String schema, String table) {
    private static final String ANY = "*";
    private static final String DEFAULT_SCHEMA = "public";
    public static final Right ALL = new Right(ANY, ANY);

    /** Reads {@code table}, {@code schema.table}, {@code schema.*} or {@code *}. */
    public static Right parse(String text) {
        if (text.equals(ANY)) {
            return ALL;
        }
        int dot = text.indexOf('.');
        Right right = new Right(dot < 0 ? DEFAULT_SCHEMA : text.substring(0, dot), text.substring(dot + 1));
        if (right.schema.isEmpty() || right.schema.equals(ANY) || right.table.isEmpty()) {
            throw ErrorCode.BAD_ARGUMENT.error("a right is TABLE, SCHEMA.TABLE, SCHEMA.* or *, not '" + text + "'");
        }
        return right;
    }

    static Right to(RelationName table) {
        return new Right(requireNonNullElse(table.schema(), DEFAULT_SCHEMA), table.name());
    }

    boolean covers(Right other) {
        return equals(ALL) || (schema.equals(other.schema) && (table.equals(ANY) || table.equals(other.table)));
    }

    @Override
    public String toString() {
        return equals(ALL) ? ANY : schema + "." + table;
    }
}
