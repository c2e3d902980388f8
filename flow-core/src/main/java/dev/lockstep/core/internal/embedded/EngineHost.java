package dev.lockstep.core.internal.embedded;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.command.NoticeLog;
import dev.lockstep.core.internal.control.CallThreads;
import dev.lockstep.core.internal.control.Cancellation;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.revisions.StoreReader;
import dev.lockstep.revisions.internal.PublishWatch;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.spi.ConnectorContext;
import dev.lockstep.spi.Notices;
import dev.lockstep.sql.internal.syntax.Suggestions;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Owns the running engine of a {@code FlowEngine}, and says which calls it still admits. An interrupt closes the file that its
 * thread is using, and a caller may be interrupted at any time, so whatever touches the engine runs on one of these threads.
 */
public final class EngineHost {
    /** How often a wait looks at what no signal announces, such as a source that comes up. */
    private static final Duration POLL = Duration.ofMillis(50);

    private final LiveEngine engine;
    private final UUID storeId;
    private final boolean isOnDisk;
    private final Settings settings;
    private final Closer store;
    private final CallThreads calls = new CallThreads();

    /** Reads have threads of their own, because they go on while listeners are given time to finish. */
    private final CallThreads reads = new CallThreads();

    private final Cancellation readsEnded = new Cancellation();
    private final AtomicBoolean isStarted = new AtomicBoolean();
    private final AtomicBoolean isClosing = new AtomicBoolean();

    private EngineHost(LiveEngine engine, boolean isOnDisk, Settings settings, Closer store) {
        this.engine = engine;
        this.storeId = new StoreFolder(engine.folder()).storeId();
        this.isOnDisk = isOnDisk;
        this.settings = settings;
        this.store = store;
    }

    /** Opens the store in a folder, or else in memory, and starts nothing. The calling thread must not be interrupted. */
    public static EngineHost open(Optional<Path> folder, Settings settings, BiFunction<Path, Settings, Engine> opener) {
        Closer store = new Closer();
        try {
            LiveEngine engine = LiveEngine.open(folder.orElseGet(() -> folderInMemory(store)), settings, opener);
            store.add(engine::close);
            return new EngineHost(engine, folder.isPresent(), settings, store);
        } catch (RuntimeException | Error e) {
            store.closeAfter(e);
            throw e;
        }
    }

    private static Path folderInMemory(Closer closer) {
        FileSystem memory = Jimfs.newFileSystem(Configuration.unix().toBuilder()
                .setMaxSize(Runtime.getRuntime().maxMemory())
                .setMaxCacheSize(1 << 20)
                .build());
        Path folder = memory.getPath("/store");
        closer.add(() -> Disk.attempt(folder, () -> {
            memory.close();
            return true;
        }));
        return folder;
    }

    public LiveEngine engine() {
        return engine;
    }

    public UUID storeId() {
        return storeId;
    }

    public boolean isOnDisk() {
        return isOnDisk;
    }

    public Settings settings() {
        return settings;
    }

    public Notices notices() {
        return settings.notices();
    }

    public ConnectorContext connectorContext() {
        return ConnectorContext.of(settings.notices(), settings.clock());
    }

    public Path scratch() {
        return new StoreFolder(engine.folder()).scratch();
    }

    public RevisionStore revisions() {
        return new RevisionStore(engine.folder());
    }

    /** Refuses a name that is retired, or that is unknown, with the name that may have been meant. */
    public PublishedView view(String name) {
        RevisionStore revisions = revisions();
        try {
            return revisions.view(name);
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.VIEW_UNKNOWN && e.code() != ErrorCode.STORE_MISSING) {
                throw e;
            }
            List<String> known =
                    revisions.exists() ? StoreReader.open(engine.folder()).views() : List.of();
            throw ErrorCode.VIEW_UNKNOWN
                    .error("no such view; the store has "
                            + (known.isEmpty()
                                    ? "none yet, so activate it first"
                                    : known + Suggestions.of(name, known)))
                    .with(Fact.VIEW, name)
                    .withNextAction("Correct the name, or activate the view first.");
        }
    }

    /** Refuses a second start. */
    public void markStarted() {
        if (isStarted.getAndSet(true)) {
            throw new IllegalStateException("the engine has been started already");
        }
    }

    public boolean isClosing() {
        return isClosing.get();
    }

    /** Refuses a call that would wait for the engine's own work before there is any. */
    public void requireStarted() {
        requireUsable();
        if (!isStarted.get()) {
            throw new IllegalStateException("the engine has not been started");
        }
    }

    /** Refuses whatever would start or change something, from the moment that closing begins. */
    public void requireUsable() {
        requireOpen();
        if (isClosing.get()) {
            throw CallThreads.closed();
        }
    }

    /** Admits a read, until the listeners have finished. */
    public void requireReadable() {
        requireOpen();
        Cancellation.requireNoInterrupt();
    }

    private void requireOpen() {
        requireOutsideHooks();
        if (readsEnded.isCancelled()) {
            throw CallThreads.closed();
        }
        engine.requireSound();
    }

    public void requireOutsideHooks() {
        if (engine.isCallersTurn()) {
            throw new IllegalStateException("an interceptor cannot call the engine");
        }
    }

    /** Runs a change to its end, even if the caller is interrupted. */
    public <T> T call(Supplier<T> action) {
        requireUsable();
        return calls.call(action);
    }

    public void run(Runnable action) {
        call(() -> {
            action.run();
            return true;
        });
    }

    /** Runs some tidying up, unless closing has made that needless. */
    public void runUnlessClosed(Runnable action) {
        calls.runUnlessStopped(action);
    }

    /** Runs a read, whose cancellation is signalled if the caller is interrupted or the engine closes. */
    public <T> T read(Function<Cancellation, T> reading) {
        requireOpen();
        return reads.callCancellably(readsEnded, reading);
    }

    /** Waits until the engine has no work left, or is stopped. */
    public void awaitIdle() {
        engine.await((core, isIdle) -> isIdle);
        engine.requireSound();
    }

    /** Waits on the caller's thread until a condition holds, and says whether it does. */
    public boolean awaitCondition(Duration timeout, BooleanSupplier condition) throws InterruptedException {
        long start = System.nanoTime();
        try (PublishWatch published = engine.publishSignal().publishWatch()) {
            for (requireReadable(); !condition.getAsBoolean(); requireReadable()) {
                long left = TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - start);
                if (left <= 0) {
                    return false;
                }
                published.await(List.of(), Math.min(left, POLL.toNanos()));
            }
            return true;
        } catch (LockstepException e) {
            if (e.code() == ErrorCode.INTERRUPTED && Thread.interrupted()) {
                throw new InterruptedException();
            }
            throw e;
        }
    }

    /** Lets the calls under way end, and refuses later ones. */
    public void stopCalls() {
        calls.stop();
    }

    /** Cancels the reads under way, and refuses later ones. */
    public void stopReads() {
        readsEnded.cancel();
        engine.publishSignal().signal();
        reads.stop();
    }

    /** Runs the steps of closing on a new thread, unless an earlier call has. Throws the engine's own error, if it has one. */
    public void close(Runnable steps) {
        requireOutsideHooks();
        if (!isClosing.getAndSet(true)) {
            CallThreads.onNewThread(() -> {
                steps.run();
                return true;
            });
            throwOwnErrorAnew();
        }
    }

    /** An earlier call has often thrown the engine's error already, and try-with-resources cannot suppress one in itself. */
    private void throwOwnErrorAnew() {
        try {
            engine.requireSound();
        } catch (RuntimeException | Error e) {
            LockstepException known = NoticeLog.catalogued(e);
            LockstepException anew = known.code().error(known.plainMessage(), e);
            known.facts().forEach(anew::with);
            throw anew;
        }
    }

    public void closeStore() {
        store.close();
    }
}
