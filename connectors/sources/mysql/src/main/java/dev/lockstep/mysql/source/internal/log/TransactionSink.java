package dev.lockstep.mysql.source.internal.log;

import dev.lockstep.mysql.source.internal.server.Position;
import java.time.Instant;

/** Takes the log's transactions, one after another. */
public interface TransactionSink {
    void accept(LogEntry entry);

    /** @param transaction its GTID, or else the place in the log where it starts */
    default void commit(String transaction, Instant time, Position end) {}

    /** Forgets the open transaction. */
    default void discard() {}
}
