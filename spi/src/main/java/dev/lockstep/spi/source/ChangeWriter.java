package dev.lockstep.spi.source;

import java.time.Instant;
import java.util.List;

/**
 * Takes a source's changes. They gather in an open transaction, which may be larger than memory, until a commit or a
 * {@link #discard}. Write your batch before any other call here or to the {@link TableReporter}, since these know only of what
 * has been written.
 */
public interface ChangeWriter {
    /** An empty batch, which can be used again after each {@link #write}. */
    ChangeBatch newBatch();

    /**
     * Applies a batch in order, and empties it. Its commits are not durable until a {@link #flush}.
     *
     * <p>A change that contradicts its table, such as a second row of one key, throws an error that names the table and the
     * key. All before it has then been applied, while it and all after it stay in the batch; see {@link ChangeBatch#refused}.
     * Most sources let the error end the run. One that can explain it tells the {@link TableReporter}, and writes the batch
     * again. After any other error, such as an interceptor's veto, clear the batch and {@link #discard}.
     */
    void write(ChangeBatch batch);

    /**
     * Makes all written commits durable and publishes their revisions, and leaves an open transaction open. Call it before you
     * acknowledge anything to the outside system, and before you wait for input. The engine also flushes a backlog as it
     * grows, and a call with nothing new costs nothing.
     */
    void flush();

    /** Forgets the open transaction or snapshot, as a source must before it reads one again. The commits before it stand. */
    void discard();

    /**
     * Opens a snapshot of some {@linkplain StoreState#wanted wanted} tables, between two transactions. They start empty. Write
     * their rows as inserts, and then any changes that bring them up to the store's position, with no commit among them.
     * Changes to other tables are passed over meanwhile.
     */
    void beginSnapshot(List<? extends SourceTable> tables);

    /**
     * Makes the open snapshot the next version, durably. Its tables are followed from here on.
     *
     * @param time when the system had these rows
     * @param position where the stream goes on. If other tables are followed, they must stand at this position too.
     */
    void commitSnapshot(Instant time, String position);
}
