package dev.lockstep.core;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.Threads;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.control.ControlServer;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.Job;
import dev.lockstep.revisions.internal.RevisionStore;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A running engine as a library must use it. An interrupt closes the file that its thread is using, and a caller's thread
 * may be interrupted at any time, so whatever touches the store's files runs on a thread of the host's.
 */
final class Host {
    private final LiveEngine engine;
    private final boolean isOnDisk;
    private final Consumer<String> notices;
    private final Closer closer;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ExecutorService calls = Executors.newCachedThreadPool(task -> {
        threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = new Thread(task, "lockstep-call");
        threads.add(thread);
        return thread;
    });
    private final AtomicBoolean closing = new AtomicBoolean();
    private volatile boolean closed;

    private Host(LiveEngine engine, boolean isOnDisk, Consumer<String> notices, Closer closer) {
        this.engine = engine;
        this.isOnDisk = isOnDisk;
        this.notices = notices;
        this.closer = closer;
    }

    static Host open(Optional<Path> folder, Settings settings, Consumer<Engine> configure) {
        Closer closer = new Closer();
        return onOwnThread(() -> {
            try {
                LiveEngine engine = LiveEngine.open(
                        folder.orElseGet(() -> folderInMemory(closer)),
                        settings,
                        Engine.reviewing(Engine::openOrCreate));
                closer.add(engine::close);
                engine.run(configure);
                engine.keepTime();
                engine.start();
                engine.await((core, isIdle) -> isIdle || core.standing().hasRecovered());
                engine.requireSound();
                return new Host(engine, folder.isPresent(), settings.notices(), closer);
            } catch (RuntimeException | Error e) {
                closer.closeAfter(e);
                throw e;
            }
        });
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

    private static <T> T onOwnThread(Supplier<T> action) {
        List<Thread> started = new ArrayList<>();
        CompletableFuture<T> result =
                CompletableFuture.supplyAsync(action, task -> started.add(new Thread(task, "lockstep-call")));
        started.forEach(Thread::start);
        started.forEach(Threads::join);
        return Job.resultOf(result);
    }

    LiveEngine engine() {
        return engine;
    }

    RevisionStore revisions() {
        return new RevisionStore(engine.folder());
    }

    Consumer<String> notices() {
        return notices;
    }

    /** Lets the {@code lockstep} command reach a store on disk. */
    Optional<ControlServer> listenForCommands(Supplier<SourceAccess> sources) {
        return isOnDisk ? call(() -> ControlServer.start(engine, sources, notices)) : Optional.empty();
    }

    /** Refuses whatever would start or change something, from the moment that closing begins. */
    void requireUsable() {
        requireReadable();
        if (closing.get()) {
            throw new IllegalStateException("the engine is closed");
        }
    }

    /** Reads go on while listeners are given time to finish. */
    void requireReadable() {
        requireOutsideHooks();
        if (closed) {
            throw new IllegalStateException("the engine is closed");
        }
        engine.requireSound();
    }

    void requireOutsideHooks() {
        if (engine.isCallersTurn()) {
            throw new IllegalStateException("an interceptor cannot call the engine");
        }
    }

    <T> T call(Supplier<T> action) {
        requireUsable();
        try {
            return Job.resultOf(CompletableFuture.supplyAsync(action, calls));
        } catch (RejectedExecutionException e) {
            throw new IllegalStateException("the engine is closed", e);
        }
    }

    void run(Runnable action) {
        call(() -> {
            action.run();
            return true;
        });
    }

    /** For tidying up, which an engine that has closed or failed does not need. */
    void runUnlessClosed(Runnable action) {
        try {
            Job.resultOf(CompletableFuture.runAsync(action, calls).thenApply(unused -> true));
        } catch (RejectedExecutionException e) {
            // Closing has dropped every open transaction.
        }
    }

    /** Waits until some views have caught up, or nothing more can be done for them without a source. */
    void settle(Set<String> views) {
        engine.await(
                (core, isIdle) -> isIdle || (!views.isEmpty() && core.standing().haveSettled(views)));
        engine.requireSound();
    }

    /** Lets the calls under way end, and refuses later ones. */
    void stopCalls() {
        calls.shutdown();
        threads.forEach(Threads::join);
    }

    void stopReads() {
        closed = true;
        engine.chime().ring();
    }

    /** Runs the steps of closing, once. */
    void closeWith(Closer steps) {
        requireOutsideHooks();
        if (!closing.getAndSet(true)) {
            Thread caller = Thread.currentThread();
            onOwnThread(() -> {
                Worker.closingFor(caller, steps::close);
                return true;
            });
            engine.requireSound();
        }
    }

    void close() {
        closer.close();
    }
}
