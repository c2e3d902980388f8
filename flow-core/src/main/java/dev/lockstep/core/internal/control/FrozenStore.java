package dev.lockstep.core.internal.control;

import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.spi.internal.source.SourceSnapshot;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * A store that does not change while it is read: a backup, a stopped store under its lock, or a frozen copy of a running
 * one. A running engine does none of the reading, and so is not held up by it.
 */
public final class FrozenStore implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** A read of the frozen files. */
    @FunctionalInterface
    public interface Reading<T> {
        /** {@code work} is an empty folder, on the same file system where that can be. */
        T of(Path store, Path work);
    }

    /** The folder that the user named, for errors. The frozen files are in {@link #path}. */
    private final Path folder;

    private final Path path;
    private final Path work;
    private final Optional<Control> engine;
    private final Closer closer = new Closer();

    private FrozenStore(Path folder, Path path, Path scratch, Optional<Control> engine, Runnable release) {
        this.folder = folder;
        this.path = path;
        this.engine = engine;
        closer.add(release);
        try {
            Disk.createPrivateFolder(scratch);
            work = Disk.attempt(scratch, () -> Files.createTempDirectory(scratch, "lockstep"));
        } catch (LockstepException e) {
            closer.closeAfter(e);
            throw e;
        }
        closer.add(() -> Disk.delete(work));
    }

    public static FrozenStore open(Path folder, Consumer<String> notices, Cancellation cancellation) {
        StoreFolder store = new StoreFolder(folder);
        if (store.isBackup()) {
            return new FrozenStore(
                    folder, folder, Path.of(System.getProperty("java.io.tmpdir")), Optional.empty(), () -> {});
        }
        return ControlClient.connectOr(
                folder, notices, cancellation, engine -> through(engine, folder), () -> locked(folder));
    }

    /** Freezes a running store, and takes over the control. */
    public static FrozenStore through(Control engine, Path folder) {
        return frozen(folder, engine, engine::close);
    }

    /** Fails with STORE_LOCKED unless the store is stopped. */
    static FrozenStore locked(Path folder) {
        StoreFolder store = new StoreFolder(folder);
        return new FrozenStore(folder, folder, store.scratch(), Optional.empty(), store.lock()::close);
    }

    /** Freezes a store once it has taken in all that a snapshot of its source holds. */
    public static FrozenStore reaching(
            SourceSnapshot snapshot, Path folder, Control engine, Cancellation cancellation) {
        String position = engine.send(ControlRequest.CATCH_UP);
        for (long stillFor = 0; !snapshot.isReachedAt(position); ) {
            LockSupport.parkNanos(POLL.toNanos());
            if (cancellation.isCancelled()) {
                throw ControlClient.cutShort(folder);
            }
            String before = position;
            position = engine.send(ControlRequest.CATCH_UP);
            stillFor = position.equals(before) ? stillFor + 1 : 0;
            if (stillFor > PATIENCE.dividedBy(POLL)) {
                throw ErrorCode.SOURCE_UNAVAILABLE.error("the running engine has taken in nothing for "
                        + PATIENCE.toSeconds() + " s, and is behind the source");
            }
        }
        return frozen(folder, engine, () -> {});
    }

    /** Keeps the store's tables readable from now on, until the control closes, and gives the version. */
    public static long hold(Control engine) {
        if (engine.position().isEmpty()) {
            throw ErrorCode.VIEW_NOT_READY.error("the store has no snapshot of its source yet");
        }
        // Catches up first, since that may copy a table again, which could then not be compared with an earlier
        // snapshot.
        engine.send(ControlRequest.CATCH_UP);
        return Long.parseLong(engine.send(ControlRequest.HOLD));
    }

    private static FrozenStore frozen(Path folder, Control engine, Runnable release) {
        Path copy;
        try {
            copy = new StoreFolder(folder).scratch().resolve(engine.send(ControlRequest.FREEZE));
        } catch (LockstepException e) {
            release.run();
            throw e;
        }
        return new FrozenStore(folder, copy, new StoreFolder(copy).scratch(), Optional.of(engine), release);
    }

    public <T> T read(Reading<T> reading) {
        try {
            return reading.of(path, work);
        } catch (LockstepException e) {
            throw locate(e);
        } finally {
            requireIntact();
        }
    }

    /** Throws if the engine has stopped. It then deletes its frozen copies, so what was read may be incomplete. */
    public void requireIntact() {
        engine.ifPresent(control -> control.send(ControlRequest.PING));
    }

    /** Rewrites a fault to name the store's own file, in place of its temporary hard link in the frozen copy. */
    public LockstepException locate(LockstepException fault) {
        String name = fault.facts().get(Fact.FILE);
        if (name == null || fault.code().errorClass() == ErrorClass.UNAVAILABLE) {
            return fault;
        }
        Path file = folder.getFileSystem().getPath(name);
        Path root = file.startsWith(work) ? work : path;
        if (!file.startsWith(root)) {
            return fault;
        }
        LockstepException located =
                fault.code().error(fault.plainMessage(), fault).with(Fact.FILE, folder.resolve(root.relativize(file)));
        fault.facts().forEach(located::with);
        return located;
    }

    @Override
    public void close() {
        closer.close();
    }
}
