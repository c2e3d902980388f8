package dev.lockstep.spi.function;

import dev.lockstep.format.Row;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link StatefulOperator} reads and writes through. It reads at two versions: source rows at the version of the
 * event in hand, and the operator's own state at the latest, under its pending writes.
 *
 * <pre>{@code
 * Optional<Row> customer = transaction.sourceRow(CUSTOMERS, order.getLong("customer_id"));
 * transaction.state(OPEN_ORDERS).put(order.getLong("id"), order.getBigDecimal("total"));
 * transaction.emit(1, order.getLong("id"), "held");
 * }</pre>
 *
 * <p>The engine commits state and output together with the view's revision, so neither is lost or doubled by a crash. A
 * value has the class that {@link Row} lists for its column's type.
 */
public interface FlowTransaction {
    /**
     * The row of a source table that has a primary key, as it was right after the source transaction that is being applied.
     * A view that is paused or behind still gets the row as it was then, whatever the source has committed since.
     *
     * @param table one of the operator's {@linkplain StatefulOperator#lookups lookups}
     * @param key a value for each column of the table's primary key, in the key's order. Text must match exactly.
     * @return the columns that {@code table} lists, or nothing if there is no such row
     */
    Optional<Row> sourceRow(LookupTable table, @Nullable Object... key);

    /** The rows that the present partition has in one of the operator's own tables. No partition sees another's. */
    StateRows state(StateTable table);

    /**
     * Adds copies of a row to the operator's result, or with a negative weight takes back copies that this partition has
     * emitted. Only the net of a transaction is published, so taking a row back and emitting it again changes nothing.
     *
     * @param values one for each column of {@link StatefulOperator#output}
     */
    void emit(long weight, @Nullable Object... values);
}
