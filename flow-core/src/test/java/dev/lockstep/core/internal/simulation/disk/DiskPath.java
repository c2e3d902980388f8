package dev.lockstep.core.internal.simulation.disk;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Unix path on a simulated disk, whose working folder is the root. The empty path has no names. */
record DiskPath(SimulatedDisk disk, boolean absolute, List<String> names) implements Path {
    static DiskPath parse(SimulatedDisk disk, String text) {
        List<String> names =
                Stream.of(text.split("/", -1)).filter(name -> !name.isEmpty()).toList();
        return new DiskPath(disk, text.startsWith("/"), names);
    }

    List<String> namesFromRoot() {
        return toAbsolutePath().normalize().names;
    }

    @Override
    public FileSystem getFileSystem() {
        return disk;
    }

    @Override
    public boolean isAbsolute() {
        return absolute;
    }

    @Override
    public @Nullable Path getRoot() {
        return absolute ? new DiskPath(disk, true, List.of()) : null;
    }

    @Override
    public @Nullable Path getFileName() {
        return names.isEmpty() ? null : getName(names.size() - 1);
    }

    @Override
    public @Nullable Path getParent() {
        if (names.size() <= 1) {
            return names.isEmpty() ? null : getRoot();
        }
        return new DiskPath(disk, absolute, names.subList(0, names.size() - 1));
    }

    @Override
    public int getNameCount() {
        return names.size();
    }

    @Override
    public Path getName(int index) {
        return subpath(index, index + 1);
    }

    @Override
    public Path subpath(int from, int to) {
        return new DiskPath(disk, false, names.subList(from, to));
    }

    @Override
    public boolean startsWith(Path other) {
        return other instanceof DiskPath prefix
                && prefix.names.size() <= names.size()
                && prefix.equals(new DiskPath(disk, absolute, names.subList(0, prefix.names.size())));
    }

    @Override
    public boolean endsWith(Path other) {
        int from = names.size() - other.getNameCount();
        return other.isAbsolute() ? equals(other) : from >= 0 && other.equals(subpath(from, names.size()));
    }

    @Override
    public DiskPath normalize() {
        if (!names.contains(".") && !names.contains("..")) {
            return this;
        }
        Deque<String> kept = new ArrayDeque<>();
        for (String name : names) {
            if (name.equals("..")
                    && (absolute || (!kept.isEmpty() && !kept.getLast().equals("..")))) {
                kept.pollLast();
            } else if (!name.equals(".")) {
                kept.addLast(name);
            }
        }
        return new DiskPath(disk, absolute, List.copyOf(kept));
    }

    @Override
    public Path resolve(Path other) {
        DiskPath tail = disk.own(other);
        if (tail.absolute) {
            return tail;
        }
        List<String> joined = new ArrayList<>(names);
        joined.addAll(tail.names);
        return new DiskPath(disk, absolute, joined);
    }

    /** Spares the commonest call the disk's search for temporary names. */
    @Override
    public Path resolve(String other) {
        return resolve(parse(disk, other));
    }

    @Override
    public Path relativize(Path other) {
        if (other.isAbsolute() != absolute) {
            throw new IllegalArgumentException("only one of " + this + " and " + other + " is absolute");
        }
        List<String> from = normalize().names;
        List<String> to = disk.own(other).normalize().names;
        int shared = 0;
        while (shared < Math.min(from.size(), to.size()) && from.get(shared).equals(to.get(shared))) {
            shared++;
        }
        List<String> way = new ArrayList<>(Collections.nCopies(from.size() - shared, ".."));
        way.addAll(to.subList(shared, to.size()));
        return new DiskPath(disk, false, way);
    }

    @Override
    public DiskPath toAbsolutePath() {
        return new DiskPath(disk, true, names);
    }

    @Override
    public Path toRealPath(LinkOption... options) throws IOException {
        disk.provider().checkAccess(this);
        return toAbsolutePath().normalize();
    }

    @Override
    public int compareTo(Path other) {
        return toString().compareTo(other.toString());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DiskPath path
                && disk.equals(path.disk)
                && absolute == path.absolute
                && names.equals(path.names);
    }

    /** Leaves out the disk's identity, so that a hash map of paths has the same order in every run. */
    @Override
    public int hashCode() {
        return names.hashCode();
    }

    @Override
    public String toString() {
        return (absolute ? "/" : "") + String.join("/", names);
    }

    @Override
    public URI toUri() {
        throw new UnsupportedOperationException();
    }

    @Override
    public WatchKey register(WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
        throw new UnsupportedOperationException();
    }
}
