package dev.lockstep.spi.function;

import java.util.List;

/**
 * Describes a table of a {@link StatefulOperator}'s own. It lives in the store, so it need not fit in memory.
 *
 * <pre>{@code
 * static final StateTable VISITS =
 *         new StateTable("visits", List.of(SqlType.TIMESTAMPTZ.column("at")), List.of(SqlType.TEXT.column("page")));
 * }</pre>
 *
 * @param name tells it from the operator's other tables
 * @param key the columns that tell a partition's rows apart. With none, a partition has at most one row.
 * @param values the other columns
 */
public record StateTable(String name, List<SqlColumn> key, List<SqlColumn> values) {
    /** Copies the lists. */
    public StateTable {
        key = List.copyOf(key);
        values = List.copyOf(values);
    }
}
