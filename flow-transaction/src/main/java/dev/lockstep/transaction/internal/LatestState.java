package dev.lockstep.transaction.internal;

import dev.lockstep.transaction.internal.kv.KeyValueStore;
import java.nio.file.Path;

/** The store of committed operator state, and the memory budget for a transaction's pending writes to it. */
record LatestState(KeyValueStore store, Path scratch, long pendingBytes) {
    PendingState pending() {
        return new PendingState(store, scratch, pendingBytes);
    }

    /**
     * Pending writes for {@link FlowTransaction#scratch}. Each lane gets half the memory of the one before, down to a
     * floor.
     */
    PendingState scratchLane(int lane) {
        return new PendingState(store, scratch, pendingBytes >> Math.min(lane + 1, 6));
    }
}
