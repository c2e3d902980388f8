package dev.lockstep.spi.source;

import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;

/** A source that keeps something in its system for each store, such as a replication slot. It need not be running. */
public interface Detachable extends Source {
    /**
     * Removes what a store owns in the system, for {@code lockstep detach}.
     *
     * @param storeId what {@link StoreState#storeId} gave
     * @return each thing that it removed, for people
     */
    List<String> detach(UUID storeId);

    /** The bytes of log that the system keeps for this store alone, if it can tell. Any thread may ask, also during a run. */
    default OptionalLong bytesHeldFor(UUID storeId) {
        return OptionalLong.empty();
    }
}
