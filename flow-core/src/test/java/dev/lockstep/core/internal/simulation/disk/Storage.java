package dev.lockstep.core.internal.simulation.disk;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;

/** The operations of a process on the tree, each subject to the fuse and to the capacity. Owns the open channels. */
final class Storage {
    static final long UNLIMITED = Long.MAX_VALUE;

    private static final Set<OpenOption> SUPPORTED_OPTIONS =
            Set.of(READ, WRITE, APPEND, CREATE, CREATE_NEW, TRUNCATE_EXISTING, LinkOption.NOFOLLOW_LINKS);

    private final Fuse fuse;
    private final Random random;
    private final FileTree tree = new FileTree();
    private final Set<DiskChannel> channels = new LinkedHashSet<>();
    private long capacity = UNLIMITED;
    private Predicate<Path> ignoredSyncs = path -> false;

    Storage(Fuse fuse, Random random) {
        this.fuse = fuse;
        this.random = random;
    }

    FileTree tree() {
        return tree;
    }

    Node get(DiskPath path) throws IOException {
        fuse.checkAlive();
        return tree.get(path);
    }

    DiskChannel open(DiskPath path, Set<? extends OpenOption> options) throws IOException {
        if (!SUPPORTED_OPTIONS.containsAll(options)) {
            throw new UnsupportedOperationException(options.toString());
        }
        fuse.checkAlive();
        boolean writes = options.contains(WRITE) || options.contains(APPEND);
        if (writes && (options.contains(CREATE_NEW) || (options.contains(CREATE) && tree.find(path) == null))) {
            create(path, new FileNode());
        }
        Node node = tree.get(path);
        if (writes) {
            if (!(node instanceof FileNode file)) {
                throw new FileSystemException(path.toString(), null, "Is a directory");
            }
            if (options.contains(TRUNCATE_EXISTING) && file.size() > 0) {
                truncate(file, 0);
            }
        }
        DiskChannel channel = new DiskChannel(this, fuse, path.toAbsolutePath().normalize(), node, options);
        channels.add(channel);
        return channel;
    }

    /** Gives a name to a new node, or another one to a file. */
    void create(DiskPath path, Node node) throws IOException {
        fuse.mutate();
        // A name that is taken is refused as such, even on a full disk.
        if (tree.find(path) == null && room() == 0) {
            throw noSpace();
        }
        tree.add(path, node);
    }

    void rename(DiskPath source, DiskPath target, boolean replace) throws IOException {
        fuse.mutate();
        tree.rename(source, target, replace);
    }

    void delete(DiskPath path) throws IOException {
        fuse.mutate();
        tree.remove(path);
    }

    int write(FileNode file, long offset, ByteBuffer source) throws IOException {
        fuse.beginMutation();
        int wanted = source.remaining();
        long growth = offset + wanted - file.size();
        int fitting = (int) Math.max(0, wanted - Math.max(0, growth - room()));
        int applied = fuse.isBlown() ? random.nextInt(fitting + 1) : fitting;
        file.write(offset, Bytes.take(source, applied));
        fuse.checkAlive();
        if (fitting < wanted) {
            throw noSpace();
        }
        return wanted;
    }

    void truncate(FileNode file, long size) {
        fuse.mutate();
        file.truncate(size);
    }

    void force(Path path, Node node) {
        fuse.mutate();
        if (!ignoredSyncs.test(path)) {
            tree.sync(node);
        }
    }

    void ignoreSyncs(Predicate<Path> ignored) {
        ignoredSyncs = ignored;
    }

    boolean isLocked(Node node) {
        return channels.stream().anyMatch(channel -> channel.node().equals(node) && channel.holdsLock());
    }

    int openChannels() {
        return channels.size();
    }

    void forget(DiskChannel channel) {
        channels.remove(channel);
    }

    void forgetChannels() {
        channels.clear();
    }

    void setCapacity(long capacity) {
        this.capacity = capacity;
    }

    long bytesUsed() {
        Set<FileNode> files = tree.files();
        for (DiskChannel channel : channels) {
            channel.node().addFilesTo(files);
        }
        return FileNode.totalSize(files);
    }

    /** A power cut can bring deleted files back, and so leave more in use than there is. */
    private long room() {
        return capacity == UNLIMITED ? Integer.MAX_VALUE : Math.max(0, capacity - bytesUsed());
    }

    private static IOException noSpace() {
        return new IOException("No space left on device");
    }
}
