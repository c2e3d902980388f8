package dev.lockstep.kafka.internal;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.StoredManifest;
import org.jspecify.annotations.Nullable;

/** Turns a view's changes into the records of its topic. */
interface ChangeRecords {
    @FunctionalInterface
    interface Sender {
        void send(int partition, byte[] key, byte @Nullable [] value);
    }

    /** {@code isComplete} says that the change is part of sending a view whole. */
    void add(Change change, StoredManifest revision, boolean isComplete);

    /** Sends what is held back. */
    default void finish(StoredManifest revision) {}
}
