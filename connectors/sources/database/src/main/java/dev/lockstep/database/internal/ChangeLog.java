package dev.lockstep.database.internal;

import dev.lockstep.spi.internal.source.TypedTable;
import java.util.function.Consumer;

/** A database's log, read as whole transactions from the store's position on. Only the follower's thread uses it. */
public interface ChangeLog<E> {
    /** The end of the last whole transaction that was read. */
    LogPosition position();

    /** Whether every transaction that had committed when the log was opened has been read. */
    boolean isCaughtUp();

    /** Starts a stream at {@link #position}. The stream before it has been closed. */
    ChangeStream openStream();

    /** Forgets the open transaction of a stream that was closed. The next stream brings it again. */
    void rewind();

    /** Begins to take on a wanted table. Any thread may call {@code notices}. */
    LateTable<E> lateTable(TypedTable wanted, Consumer<String> notices);

    /** Tidies up after the last stream of a run that has not failed. */
    default void finish() {}

    /** One connection that the database sends its log over. */
    interface ChangeStream extends AutoCloseable {
        /**
         * Waits for events, but not past a stop or a change to the store's tables, and passes on those that come. It flushes the
         * store, unless more are waiting. It may throw {@link StreamRestart}.
         *
         * @param betweenTransactions to be run whenever no transaction is open, also if nothing came
         */
        void poll(Runnable betweenTransactions);

        @Override
        void close();
    }
}
