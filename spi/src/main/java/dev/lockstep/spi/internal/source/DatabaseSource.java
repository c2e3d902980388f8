package dev.lockstep.spi.internal.source;

import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;

/** A source that is a live database, which can be asked about itself. */
public interface DatabaseSource extends Source {
    /** Holds some tables still at one position, for a comparison with a store. A running store soon passes that position. */
    SourceSnapshot snapshot(List<SourceTable> tables);

    /** Refuses a store's position that is not of this database. */
    void requireOriginOf(String position);

    /** The bytes of log that the database keeps for a store alone, if it does. Any thread may ask. */
    default OptionalLong bytesHeldFor(UUID storeId) {
        return OptionalLong.empty();
    }

    /** Removes what a store owns in the database, and describes each thing that it removed. */
    List<String> detach(UUID storeId);
}
