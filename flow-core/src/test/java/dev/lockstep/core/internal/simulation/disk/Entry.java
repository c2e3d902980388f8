package dev.lockstep.core.internal.simulation.disk;

import org.jspecify.annotations.Nullable;

/** A name in a folder, whether or not it is taken. */
record Entry(FolderNode folder, String name) {
    @Nullable
    Node node() {
        return folder.entries.get(name);
    }

    void set(@Nullable Node node) {
        folder.entries.compute(name, (unused, old) -> node);
    }

    void setDurably(@Nullable Node node) {
        folder.durableEntries.compute(name, (unused, old) -> node);
    }
}
