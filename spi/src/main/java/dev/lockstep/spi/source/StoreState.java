package dev.lockstep.spi.source;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Where the store stands, and which tables it needs. Views come and go while a source runs, so the lists of tables can differ
 * from call to call. They are cheap, and any thread may ask for them.
 */
public interface StoreState {
    /**
     * The position of the last commit that was written, which at the start of a run is the last durable one. While it is
     * empty, no table is followed and a snapshot must come first.
     */
    Optional<String> position();

    /** The tables whose changes the store takes. It passes over a change to any other. */
    List<SourceTable> followed();

    /** The tables that wait for a snapshot, with the columns that it must have. A followed table can be among them. */
    List<SourceTable> wanted();

    /** The tables that were once followed or wanted, and now are neither. The source can stop capturing them. */
    List<SourceTable> former();

    /**
     * Has the engine run an action after each change to these lists or to whether there is a position, so that a source which
     * waits for input need not poll. The action replaces any earlier one. It may run on any thread, and must not block.
     */
    default void onTablesChanged(Runnable action) {}

    /** Whether some view reads a column. Any thread may ask, and it is cheap. */
    boolean isRead(SourceTable table, String column);

    /** Tells this store from all others. Use it to name what the store owns in the outside system. */
    UUID storeId();

    /** A private folder for files that no restart needs. */
    Path scratch();
}
