package dev.lockstep.core.internal.simulation.disk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.ProviderMismatchException;
import java.nio.file.WatchService;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A POSIX file system in memory that promises no more than fsync does. It serves one thread, and the same calls with
 * the same {@link Random} have the same outcome, down to the names of temporary files.
 *
 * <pre>{@code
 * SimulatedDisk disk = new SimulatedDisk(new Random(seed));
 * Path store = disk.getPath("/store");
 * disk.crashAfter(40);
 * try {
 *     run(store);
 * } catch (Crash crash) {
 *     disk.powerCut();
 * }
 * run(store);
 * }</pre>
 *
 * <p><b>Durability.</b> Forcing a file makes its content durable, but not its name. Forcing a folder makes its entries
 * durable, but not what they hold. A rename is atomic, so forcing either of its folders settles all of it. {@link
 * #ignoreSyncs} takes these promises away.
 *
 * <p><b>Mutations</b> are the attempts to write, truncate, force, create, rename, link or delete, whether or not they
 * succeed. {@link #mutations} counts them, and {@link #onMutation} looks between them.
 *
 * <p><b>Crashes.</b> After {@link #crashAfter} has struck, or {@link #crashNow}, every operation throws {@link Crash},
 * except that channels close silently. {@link #kill} and {@link #powerCut} revive the disk for the next process, and
 * need no crash before them. Paths stay valid; old channels stay dead and their locks are released.
 *
 * <p><b>Space.</b> A file takes its length for as long as it has a name or an open channel, and a folder takes nothing.
 * {@link #fill} sets a capacity and {@link #makeRoom} lifts it.
 *
 * <p>The methods that are not those of a {@code FileSystem} work on a crashed disk too, and are no mutations. The
 * capacity, the ignored syncs and the hook outlast a revival.
 */
public final class SimulatedDisk extends FileSystem {
    private final Random random;
    private final Fuse fuse = new Fuse();
    private final Storage storage;
    private final DiskProvider provider;
    private final TemporaryNames temporaryNames = new TemporaryNames();

    public SimulatedDisk(Random random) {
        this.random = random;
        this.storage = new Storage(fuse, random);
        this.provider = new DiskProvider(this, storage);
    }

    /** Makes the n-th coming mutation crash, counting from 1. A write is then applied in part, and others not at all. */
    public void crashAfter(long n) {
        fuse.arm(n);
    }

    /** The caller goes on, and the next operation throws. */
    public void crashNow() {
        fuse.blow();
    }

    public boolean hasCrashed() {
        return fuse.isBlown();
    }

    /** Revives as after the death of the process: all that was written stays, no more durable than it was. */
    public void kill() {
        fuse.replace();
        storage.forgetChannels();
    }

    /**
     * Revives as after the loss of power. Any subset of each file's unsynced writes and truncations survives, and a
     * write may be torn between sectors of 512 bytes or leave only its length. Any subset of the unsynced changes to
     * entries survives, except that those to one name keep their order. What is left is durable.
     */
    public void powerCut() {
        kill();
        storage.tree().cutPower(random);
    }

    /** Sets the capacity to what is used now and {@code bytesLeft} more. */
    public void fill(long bytesLeft) {
        storage.setCapacity(Math.addExact(bytesUsed(), bytesLeft));
    }

    public void makeRoom() {
        storage.setCapacity(Storage.UNLIMITED);
    }

    /** Makes a force do nothing if the absolute path by which its channel was opened matches. It is still a mutation. */
    public void ignoreSyncs(Predicate<Path> ignored) {
        storage.ignoreSyncs(ignored);
    }

    /** Runs before each mutation but its own, which count and crash as others do. Replaces the previous hook. */
    public void onMutation(Runnable hook) {
        fuse.setHook(hook);
    }

    /** Damages a file for good, and makes nothing else durable. Bit 0 is the lowest of the first byte. */
    public void flipBit(Path file, long bit) {
        if (!(existing(file) instanceof FileNode content)) {
            throw new IllegalArgumentException(file + " is a folder");
        }
        content.flipBit(bit);
    }

    public long bytesUsed() {
        return storage.bytesUsed();
    }

    /** The length of an existing file, or of all files under a folder. A file with several names counts once. */
    public long bytesUsed(Path under) {
        return FileNode.totalSize(existing(under).files());
    }

    public long mutations() {
        return fuse.mutations();
    }

    public int openChannels() {
        return storage.openChannels();
    }

    private Node existing(Path path) {
        try {
            return storage.tree().get(own(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    DiskPath own(Path path) {
        if (path instanceof DiskPath own && own.disk().equals(this)) {
            return own;
        }
        throw new ProviderMismatchException(path + " is not on this disk");
    }

    @Override
    public Path getPath(String first, String... more) {
        String text = first.isEmpty() ? String.join("/", more) : first + "/" + String.join("/", more);
        return DiskPath.parse(this, temporaryNames.withoutRandomness(text));
    }

    @Override
    public FileSystemProvider provider() {
        return provider;
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public boolean isReadOnly() {
        return false;
    }

    @Override
    public String getSeparator() {
        return "/";
    }

    @Override
    public List<Path> getRootDirectories() {
        return List.of(getPath("/"));
    }

    @Override
    public Set<String> supportedFileAttributeViews() {
        return Set.of("basic");
    }

    @Override
    public void close() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Iterable<FileStore> getFileStores() {
        throw new UnsupportedOperationException();
    }

    @Override
    public PathMatcher getPathMatcher(String syntaxAndPattern) {
        throw new UnsupportedOperationException();
    }

    @Override
    public UserPrincipalLookupService getUserPrincipalLookupService() {
        throw new UnsupportedOperationException();
    }

    @Override
    public WatchService newWatchService() {
        throw new UnsupportedOperationException();
    }
}
