package dev.lockstep.postgres.source.internal.stream;

import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.spi.internal.source.TypedTable;

/**
 * Keeps from the store any version that DDL may have made wrong, by looking at the catalog before a transaction is written.
 * Only the follower's thread calls it, and all but {@link #message} between two transactions.
 */
public interface Fence {
    /** Whether the last look saw a transaction as committed. It is asked before each one is written. */
    boolean covers(int xid);

    /**
     * Looks at the catalog, and makes the reports that must precede the group's uncovered transactions. A commit is streamed
     * before new snapshots see it, so the look must wait until it sees all of them.
     */
    void look(ReceivedGroup group);

    /** Looks at the catalog if that has not been done for a while. It is called at least once a second while nothing comes. */
    void lookIfDue();

    /** Takes a message of the open transaction, once for each followed table. SCHEMA_CHANGED fails that table alone. */
    void message(TypedTable table, LogicalMessage message);

    /** Makes the reports that are due at a position. It is called after each commit, so it must be cheap. */
    void reportUpTo(WalPosition position);

    /** Whether no report is pending. */
    boolean isSettled();

    /** Checks the tables at each heartbeat, and gives the LSN of the marker that it emits afterwards. */
    long checkTables();
}
