package dev.lockstep.database.internal;

import java.time.Instant;

/** Takes the transactions of a log one after another, on the follower's thread. */
public interface TransactionListener<E> {
    void accept(E event);

    /** @param transaction the database's own id for it */
    default void commit(String transaction, Instant time, LogPosition end) {}

    /** Forgets the events since the last commit. */
    default void discard() {}
}
