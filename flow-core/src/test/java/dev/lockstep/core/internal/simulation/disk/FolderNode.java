package dev.lockstep.core.internal.simulation.disk;

import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** A folder's entries, as a process sees them and as a power cut is sure to leave them. */
final class FolderNode implements Node {
    final NavigableMap<String, Node> entries = new TreeMap<>();
    final NavigableMap<String, Node> durableEntries = new TreeMap<>();

    /** Here and in every folder below. */
    void revertToDurable() {
        entries.clear();
        entries.putAll(durableEntries);
        for (Node entry : entries.values()) {
            if (entry instanceof FolderNode folder) {
                folder.revertToDurable();
            }
        }
    }

    @Override
    public void addFilesTo(Set<FileNode> files) {
        entries.values().forEach(entry -> entry.addFilesTo(files));
    }
}
