package dev.lockstep.core.internal.simulation.disk;

import java.util.LinkedHashSet;
import java.util.Set;

/** What a name stands for. Its identity outlasts renames, as an inode's does. */
sealed interface Node permits FileNode, FolderNode {
    void addFilesTo(Set<FileNode> files);

    /** This file, or those under this folder, each once and in order of path. */
    default Set<FileNode> files() {
        Set<FileNode> files = new LinkedHashSet<>();
        addFilesTo(files);
        return files;
    }
}
