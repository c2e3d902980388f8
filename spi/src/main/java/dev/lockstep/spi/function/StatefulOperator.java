package dev.lockstep.spi.function;

import dev.lockstep.format.Row;
import java.util.List;

/**
 * An operator that keeps state and looks up source rows. SQL calls it in {@code FROM}, on a table, a view or a subquery:
 *
 * <pre>{@code
 * SELECT * FROM over_limit(TABLE orders)
 * SELECT * FROM over_limit(TABLE (SELECT customer_id, total FROM orders WHERE status = 'open'))
 * }</pre>
 *
 * <p>This one gives the customers whose orders add up to more than their limit:
 *
 * <pre>{@code
 * public final class OverLimit implements StatefulOperator {
 *     static final LookupTable CUSTOMERS = LookupTable.of("customers", "credit_limit");
 *     static final StateTable OWED = new StateTable("owed", List.of(), List.of(SqlType.BIGINT.column("sum")));
 *
 *     public String name() { return "over_limit"; }
 *     public String version() { return "1"; }
 *     public List<SqlColumn> input() { return List.of(SqlType.BIGINT.column("customer_id"), SqlType.BIGINT.column("total")); }
 *     public List<String> partitionBy() { return List.of("customer_id"); }
 *     public List<LookupTable> lookups() { return List.of(CUSTOMERS); }
 *     public List<SqlColumn> output() { return List.of(SqlType.BIGINT.column("customer_id"), SqlType.BIGINT.column("owed")); }
 *
 *     public void apply(Row order, long weight, FlowTransaction transaction) {
 *         long id = order.getLong("customer_id");
 *         long limit = transaction.sourceRow(CUSTOMERS, id).map(row -> row.getLong("credit_limit")).orElse(0L);
 *         long before = transaction.state(OWED).get().map(row -> row.getLong("sum")).orElse(0L);
 *         long after = before + weight * order.getLong("total");
 *         transaction.state(OWED).put(after);
 *         if (before > limit) transaction.emit(-1, id, before);
 *         if (after > limit) transaction.emit(1, id, after);
 *     }
 * }
 * }</pre>
 *
 * <h2>What the operator must guarantee</h2>
 *
 * <p>While the tables that it looks up stay the same, the net rows that it has emitted for a partition must depend only on
 * the rows that the partition has now, and not on the order in which they came or on rows that have gone. A backfill, a
 * query and {@code verify} give it only the present rows, and must get the same result. The rules of {@link UserFunction}
 * apply too.
 *
 * <h2>What the engine does</h2>
 *
 * <p>A change to a row that the operator has looked up does call it. The engine remembers the keys that each partition has
 * asked for, found or not. When such a row changes, the engine takes back the partition's output, clears its state, and
 * applies all its rows again. So the operator never sees a source row change under its state, and such a change costs as
 * much as the partitions that have read the row. When a partition loses its last row, the engine takes back its output and
 * clears its state without a call. It may also start a partition anew when one transaction removes many of its rows.
 */
public non-sealed interface StatefulOperator extends UserFunction {
    /** The columns that it reads of its argument. They are matched by name, and the argument may have more. */
    List<SqlColumn> input();

    /** The input columns whose values name a partition, with nulls counting as equal. With none, all rows are one partition. */
    List<String> partitionBy();

    /** The source tables in which it looks up rows. By default there are none. */
    default List<LookupTable> lookups() {
        return List.of();
    }

    /** The columns of the rows that it emits. */
    List<SqlColumn> output();

    /**
     * Takes one change of the input. An update is the removal of the old row and the insertion of the new one. Of one
     * transaction's changes to a partition, the removals come first, and no row is removed that was not inserted.
     * Insertions mostly come in ascending order of the input's columns and removals in descending order, so put the column
     * that orders your state first. Count on that only for speed.
     *
     * @param row has the columns of {@link #input}, any of which may be null
     * @param weight how many copies of the row are inserted, or removed if it is negative
     * @param transaction is valid only during this call
     */
    void apply(Row row, long weight, FlowTransaction transaction);
}
