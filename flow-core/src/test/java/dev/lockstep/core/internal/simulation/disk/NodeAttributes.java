package dev.lockstep.core.internal.simulation.disk;

import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;

/** The disk has no clock, so all its times are the epoch. */
record NodeAttributes(Node fileKey, long size) implements BasicFileAttributes {
    private static final FileTime EPOCH = FileTime.from(Instant.EPOCH);

    static NodeAttributes of(Node node) {
        return new NodeAttributes(node, node instanceof FileNode file ? file.size() : 0);
    }

    @Override
    public boolean isRegularFile() {
        return fileKey instanceof FileNode;
    }

    @Override
    public boolean isDirectory() {
        return fileKey instanceof FolderNode;
    }

    @Override
    public boolean isSymbolicLink() {
        return false;
    }

    @Override
    public boolean isOther() {
        return false;
    }

    @Override
    public FileTime lastModifiedTime() {
        return EPOCH;
    }

    @Override
    public FileTime lastAccessTime() {
        return EPOCH;
    }

    @Override
    public FileTime creationTime() {
        return EPOCH;
    }
}
