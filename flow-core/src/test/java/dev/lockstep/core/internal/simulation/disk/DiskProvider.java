package dev.lockstep.core.internal.simulation.disk;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NotDirectoryException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns the calls of {@code Files} and {@code FileChannel.open} into operations on one disk's storage. */
final class DiskProvider extends FileSystemProvider {
    private final SimulatedDisk disk;
    private final Storage storage;

    DiskProvider(SimulatedDisk disk, Storage storage) {
        this.disk = disk;
        this.storage = storage;
    }

    @Override
    public String getScheme() {
        return "simulated";
    }

    @Override
    public FileChannel newFileChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        refuse(attributes);
        return storage.open(disk.own(path), options);
    }

    @Override
    public SeekableByteChannel newByteChannel(
            Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
        return newFileChannel(path, options, attributes);
    }

    @Override
    public DirectoryStream<Path> newDirectoryStream(Path path, DirectoryStream.Filter<? super Path> filter)
            throws IOException {
        if (!(node(path) instanceof FolderNode folder)) {
            throw new NotDirectoryException(path.toString());
        }
        List<Path> entries = new ArrayList<>();
        for (String name : folder.entries.keySet()) {
            Path entry = path.resolve(name);
            if (filter.accept(entry)) {
                entries.add(entry);
            }
        }
        return new Listing(entries);
    }

    private record Listing(List<Path> entries) implements DirectoryStream<Path> {
        @Override
        public Iterator<Path> iterator() {
            return entries.iterator();
        }

        @Override
        public void close() {
            entries.clear();
        }
    }

    @Override
    public void createDirectory(Path path, FileAttribute<?>... attributes) throws IOException {
        refuse(attributes);
        storage.create(disk.own(path), new FolderNode());
    }

    @Override
    public void createLink(Path link, Path existing) throws IOException {
        if (!(node(existing) instanceof FileNode file)) {
            throw new FileSystemException(link.toString(), existing.toString(), "Operation not permitted");
        }
        storage.create(disk.own(link), file);
    }

    @Override
    public void delete(Path path) throws IOException {
        storage.delete(disk.own(path));
    }

    /** A creation and then writes, none of them synced, so a crash can come between any two. */
    @Override
    public void copy(Path source, Path target, CopyOption... options) throws IOException {
        Node original = node(source);
        if (original.equals(storage.tree().find(disk.own(target)))) {
            return;
        }
        if (List.of(options).contains(REPLACE_EXISTING) && Files.exists(target)) {
            delete(target);
        }
        if (original instanceof FolderNode) {
            createDirectory(target);
        } else {
            Files.write(target, Files.readAllBytes(source), StandardOpenOption.CREATE_NEW);
        }
    }

    @Override
    public void move(Path source, Path target, CopyOption... options) throws IOException {
        List<CopyOption> chosen = List.of(options);
        storage.rename(
                disk.own(source), disk.own(target), chosen.contains(ATOMIC_MOVE) || chosen.contains(REPLACE_EXISTING));
    }

    @Override
    public boolean isSameFile(Path one, Path other) throws IOException {
        return one.equals(other)
                || (other.getFileSystem().equals(disk) && node(one).equals(node(other)));
    }

    @Override
    public void checkAccess(Path path, AccessMode... modes) throws IOException {
        node(path);
    }

    @Override
    public <A extends BasicFileAttributes> A readAttributes(Path path, Class<A> type, LinkOption... options)
            throws IOException {
        if (type != BasicFileAttributes.class) {
            throw new UnsupportedOperationException(type.getName());
        }
        return type.cast(NodeAttributes.of(node(path)));
    }

    private Node node(Path path) throws IOException {
        return storage.get(disk.own(path));
    }

    private static void refuse(FileAttribute<?>[] attributes) {
        if (attributes.length > 0) {
            throw new UnsupportedOperationException(attributes[0].name());
        }
    }

    @Override
    public Map<String, Object> readAttributes(Path path, String attributes, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public <V extends FileAttributeView> V getFileAttributeView(Path path, Class<V> type, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void setAttribute(Path path, String attribute, Object value, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isHidden(Path path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileStore getFileStore(Path path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileSystem newFileSystem(URI uri, Map<String, ?> environment) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileSystem getFileSystem(URI uri) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Path getPath(URI uri) {
        throw new UnsupportedOperationException();
    }
}
