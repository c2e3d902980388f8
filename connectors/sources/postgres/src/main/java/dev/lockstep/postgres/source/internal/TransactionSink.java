package dev.lockstep.postgres.source.internal;

import java.time.Instant;

/** Takes the stream's transactions, each whole and once, on the run's thread. */
interface TransactionSink {
    void change(ChangeEvent event);

    /** @param transaction the xid */
    void commit(String transaction, Instant time, Position end);

    /** Forgets the changes since the last commit. */
    void discard();
}
