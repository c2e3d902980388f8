package dev.lockstep.database.internal;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.function.Consumer;

/** The database-specific steps of one attempt at a {@link LateSnapshot}. Any exception ends the attempt. */
public interface LateTable<E> extends AutoCloseable {
    /** Whether the stream carries all of the table's changes from some position on. */
    enum Coverage {
        NOT_YET,
        /** A stream that is opened from here on does, but the present one may not. */
        IN_NEW_STREAM,
        COMPLETE
    }

    /** Asked between transactions until it gives something other than NOT_YET. All other methods are called after that. */
    default Coverage coverageAt(LogPosition position) {
        return Coverage.COMPLETE;
    }

    /** Whether the attempt can go on although the store now describes the wanted table in another way. */
    default boolean serves(TypedTable wanted) {
        return false;
    }

    /** Takes a snapshot of the table alone. It runs on a thread of its own, and must not touch the store. */
    DatabaseSnapshot takeSnapshot(StopSignal stop);

    /** Hands over what an event does to the table, if anything. */
    void decode(E event, Consumer<TableChange> changes);

    /** The events since the last commit or discard belong to a transaction that ends here. */
    default void commit(LogPosition end) {}

    default void discard() {}

    /** Throws if the events so far have already spoiled the attempt, so that the copy need not go on. */
    default void requireUsable() {}

    /**
     * Throws unless the copied rows and the decoded changes after them add up to the table as it is at the stream's position.
     *
     * @param copied the table with the origin of its snapshot
     */
    void verify(TypedTable copied, LogPosition snapshot);

    /** The error to raise when the store refuses a decoded change on top of the copied rows. */
    default LockstepException replayFailure(LockstepException refusal) {
        return refusal;
    }

    @Override
    default void close() {}
}
