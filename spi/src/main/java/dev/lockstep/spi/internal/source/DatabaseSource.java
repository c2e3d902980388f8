package dev.lockstep.spi.internal.source;

import dev.lockstep.spi.source.Detachable;
import java.util.List;

/** A source that is a live database, with which a store can be compared. */
public interface DatabaseSource extends CatalogSource, Detachable {
    /** Holds some tables still at one position, for a comparison with a store. A running store soon passes that position. */
    SourceSnapshot snapshot(List<TypedTable> tables);

    /** Refuses a store's position that is not of this database. */
    void requireOriginOf(String position);
}
