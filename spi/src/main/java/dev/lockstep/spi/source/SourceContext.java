package dev.lockstep.spi.source;

/**
 * A running source's access to the store, split by job. Each method always gives the same object. One thread at a time may
 * use them, unless a method says otherwise, and that thread must not be interrupted.
 */
public interface SourceContext {
    /** Where the store stands, and which tables it needs. */
    StoreState store();

    /** Takes changes, commits and snapshots. */
    ChangeWriter writer();

    /** Takes news of a table that no change can express. A source whose tables never change does not need it. */
    TableReporter reporter();

    /** Takes news of the connection, for health checks and metrics. Any thread may use it. */
    SourceMonitor monitor();
}
