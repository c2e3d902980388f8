package dev.lockstep.core.internal;

import dev.lockstep.format.internal.file.Disk;
import java.nio.file.Files;
import java.nio.file.Path;

/** The bytes of all files under a folder. */
final class DiskUse {
    private DiskUse() {}

    static long of(Path path) {
        return Files.isDirectory(path)
                ? Disk.list(path).stream().mapToLong(DiskUse::of).sum()
                : Disk.size(path);
    }
}
