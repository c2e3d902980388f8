package dev.lockstep.transaction.internal;

import dev.lockstep.transaction.internal.kv.KeyValueStore;
import dev.lockstep.transaction.internal.kv.Overlay;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The store of committed operator state, and the memory budget for a transaction's pending writes to it. */
record LatestState(KeyValueStore store, Path scratch, long pendingBytes) {
    Overlay overlay() {
        return new Overlay(store, scratch, pendingBytes);
    }

    /**
     * An overlay for {@link FlowTransaction#scratch}. Each lane gets half the memory of the one before, down to a
     * floor.
     */
    Overlay scratchOverlay(int lane) {
        return new Overlay(store, scratch, pendingBytes >> Math.min(lane + 1, 6));
    }

    void write(byte[] key, byte @Nullable [] value) {
        if (value == null) {
            store.remove(key);
        } else {
            store.put(key, value);
        }
    }
}
