package dev.lockstep.spi.internal.source;

import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.source.SourceTable;
import dev.lockstep.spi.source.StoreState;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The interface that every {@link StoreState} also implements, with the methods that only Lockstep's own sources use.
 */
public interface StoreDetails extends StoreState {
    static StoreDetails of(StoreState store) {
        return (StoreDetails) store;
    }

    /** What a dump or a flow told the store of a table. It reads a file. */
    List<Caveat> caveats(SourceTable table);

    /**
     * The position that the source gave up when it {@linkplain dev.lockstep.spi.source.TableReporter#startOver started over},
     * until its new snapshot is committed. The source checks by it that it is still the same database.
     */
    default Optional<String> abandonedPosition() {
        return Optional.empty();
    }

    /** The names by which live views know a table. They differ from its own once the source has renamed it. */
    default Set<RelationName> namesInUse(SourceTable table) {
        return Set.of(TypedTable.of(table).name());
    }
}
