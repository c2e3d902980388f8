package dev.lockstep.core.internal.simulation.disk;

import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names on a disk, and POSIX's rules for changing them. */
final class FileTree {
    private final FolderNode root = new FolderNode();
    private final UnsyncedEntries unsynced = new UnsyncedEntries();

    /** Null if the last name is free. The folders before it must exist. */
    @Nullable
    Node find(DiskPath path) throws IOException {
        List<String> names = path.namesFromRoot();
        return names.isEmpty() ? root : entry(path, names).node();
    }

    Node get(DiskPath path) throws IOException {
        Node node = find(path);
        if (node == null) {
            throw new NoSuchFileException(path.toString());
        }
        return node;
    }

    Set<FileNode> files() {
        return root.files();
    }

    void add(DiskPath path, Node node) throws IOException {
        if (find(path) != null) {
            throw new FileAlreadyExistsException(path.toString());
        }
        unsynced.move(node, null, entry(path));
    }

    void remove(DiskPath path) throws IOException {
        Node node = get(path);
        checkRemovable(path, node);
        unsynced.move(node, entry(path), null);
    }

    void rename(DiskPath source, DiskPath target, boolean replace) throws IOException {
        Node node = get(source);
        Node replaced = find(target);
        if (node.equals(replaced)) {
            return;
        }
        if (target.toAbsolutePath()
                .normalize()
                .startsWith(source.toAbsolutePath().normalize())) {
            throw refusal(target, "Invalid argument");
        }
        if (replaced != null) {
            if (!replace) {
                throw new FileAlreadyExistsException(target.toString());
            }
            if (node instanceof FolderNode != replaced instanceof FolderNode) {
                throw refusal(target, node instanceof FolderNode ? "Not a directory" : "Is a directory");
            }
            checkRemovable(target, replaced);
        }
        unsynced.move(node, entry(source), entry(target));
    }

    void sync(Node node) {
        if (node instanceof FileNode file) {
            file.sync();
        } else if (node instanceof FolderNode folder) {
            unsynced.sync(folder);
        }
    }

    void cutPower(Random random) {
        unsynced.cutPower(random);
        root.revertToDurable();
        files().forEach(file -> file.cutPower(random));
    }

    private Entry entry(DiskPath path) throws IOException {
        return entry(path, path.namesFromRoot());
    }

    private Entry entry(DiskPath path, List<String> names) throws IOException {
        if (names.isEmpty()) {
            throw refusal(path, "Device or resource busy");
        }
        FolderNode folder = root;
        for (String name : names.subList(0, names.size() - 1)) {
            Node node = folder.entries.get(name);
            if (!(node instanceof FolderNode next)) {
                throw node == null ? new NoSuchFileException(path.toString()) : refusal(path, "Not a directory");
            }
            folder = next;
        }
        return new Entry(folder, names.get(names.size() - 1));
    }

    private static void checkRemovable(Path path, Node node) throws IOException {
        if (node instanceof FolderNode folder && !folder.entries.isEmpty()) {
            throw new DirectoryNotEmptyException(path.toString());
        }
    }

    private static FileSystemException refusal(Path path, String reason) {
        return new FileSystemException(path.toString(), null, reason);
    }
}
