package dev.lockstep.spi.function;

import dev.lockstep.format.Row;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One partition's rows in a {@link StateTable}, in the order of their keys. Reads see earlier writes at once. Nulls sort
 * first, and text sorts by code point. A row has the key's columns and then the others.
 *
 * <pre>{@code
 * StateRows visits = transaction.state(VISITS);
 * visits.put(at, page);
 * Optional<Row> previous = visits.before(at);
 * for (Optional<Row> row = visits.first(); row.isPresent(); row = visits.after(row.get().getInstant("at"))) {
 *     // each row in turn
 * }
 * }</pre>
 */
public interface StateRows {
    /** The row that has a key. */
    Optional<Row> get(@Nullable Object... key);

    /** Stores a row, in place of any that has its key. The values are the key's and then the others. */
    void put(@Nullable Object... values);

    /** Removes the row that has a key, if there is one. */
    void remove(@Nullable Object... key);

    /** The row with the least key. */
    Optional<Row> first();

    /** The row with the greatest key. */
    Optional<Row> last();

    /** The nearest row after a key, which need not be stored. */
    Optional<Row> after(@Nullable Object... key);

    /** The nearest row before a key, which need not be stored. */
    Optional<Row> before(@Nullable Object... key);
}
