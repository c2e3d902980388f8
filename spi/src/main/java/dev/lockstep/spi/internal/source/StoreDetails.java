package dev.lockstep.spi.internal.source;

import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.spi.source.SourceTable;
import dev.lockstep.spi.source.StoreState;
import java.util.List;
import java.util.Map;

/**
 * The interface that every {@link StoreState} also implements, with two methods that only Lockstep's own sources use.
 */
public interface StoreDetails extends StoreState {
    static StoreDetails of(StoreState store) {
        return (StoreDetails) store;
    }

    /** What a dump or a flow told the store of a table. It reads a file. */
    List<Caveat> caveats(SourceTable table);

    /** How many rows a partitioned table has in each partition that is not empty. It reads the whole table. */
    default Map<Long, Long> countByPartition(SourceTable table) {
        throw new UnsupportedOperationException("partitioned tables");
    }
}
