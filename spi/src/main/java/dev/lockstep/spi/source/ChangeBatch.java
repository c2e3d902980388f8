package dev.lockstep.spi.source;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Changes and commits, in order, that the store takes in one call. A batch may hold many transactions, and a transaction may
 * span many batches. Nothing happens until the batch is {@linkplain ChangeWriter#write written}.
 *
 * <pre>{@code
 * ChangeBatch batch = writer.newBatch();
 * for (Order order : transaction.orders()) {
 *     batch.insert(orders, order.id(), order.total());
 *     if (batch.isFull()) {
 *         writer.write(batch);
 *     }
 * }
 * batch.commit(transaction.id(), transaction.time(), transaction.offset());
 * writer.write(batch);
 * }</pre>
 *
 * <p>Values come in the order of the table's columns: in the classes that {@link dev.lockstep.format.Row} names, as any
 * number, or as the text that PostgreSQL would read. They are copied at once. A value that does not fit its column throws at
 * once, and leaves the batch as it was.
 *
 * <p>One thread at a time may use a batch. It can be filled on one thread while another batch is written on a second.
 */
public interface ChangeBatch {
    /**
     * What the store has refused.
     *
     * @param table that of the change, or nothing for a commit
     * @param mark what {@link ChangeBatch#mark} was last given before it, or 0
     */
    record Refused(Optional<SourceTable> table, long mark) {}

    /** Adds a row. */
    ChangeBatch insert(SourceTable table, @Nullable Object... values);

    /** Replaces the row that has the same key. */
    ChangeBatch update(SourceTable table, @Nullable Object... values);

    /** Replaces a row whose key may change, or one of a table without a key. {@code oldKey} is as for {@link #delete}. */
    ChangeBatch replace(SourceTable table, @Nullable Object[] oldKey, @Nullable Object[] values);

    /** Removes a row, given the values of its key in the key's own order, or of all columns if the table has no key. */
    ChangeBatch delete(SourceTable table, @Nullable Object... key);

    /** Removes all rows. */
    ChangeBatch truncate(SourceTable table);

    /**
     * Makes the changes since the last commit the store's next version, even if they cancel out. Without any change to a
     * followed table, it only moves the position.
     *
     * @param transaction the system's own id, which the revisions' manifests will carry
     * @param time when the system committed, or null for now. Give it if you can, so that a replay gives the same revisions.
     * @param position whatever the source needs to go on after this transaction
     */
    ChangeBatch commit(@Nullable String transaction, @Nullable Instant time, String position);

    /** Labels all that follows with a number, such as a line or an offset, which {@link #refused} gives back. */
    ChangeBatch mark(long mark);

    /** What the last {@link ChangeWriter#write} of this batch stopped at, if it threw. */
    Optional<Refused> refused();

    /** Whether it is time to write the batch. It still takes more, but holds it all in memory. */
    boolean isFull();

    /** Whether there is nothing to write. */
    boolean isEmpty();

    /** Drops all that is not written, commits included. */
    void clear();
}
