package dev.lockstep.core.internal;

import dev.lockstep.core.internal.ingest.Ingestion;
import dev.lockstep.core.internal.ingest.LockedIngestion;
import dev.lockstep.core.internal.pipeline.PublishSignal;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.file.BackgroundTask;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.revisions.internal.FileViewReader;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.SourceParts;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * An {@link Engine} that any thread may call, with a thread of its own that does its {@link Engine#work}. One fair lock
 * guards it. While a source waits for that lock, the thread rests after each step for as long as the step took, so the source
 * gets at least half of the time.
 */
public final class LiveEngine implements AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(200);

    private record Waiter(BiPredicate<Engine, Boolean> condition, CompletableFuture<Boolean> met) {}

    /** Passes each notice to all listeners, at its own level. */
    private record Broadcast(Collection<Consumer<String>> listeners) implements Notices {
        @Override
        public void accept(String sentence) {
            listeners.forEach(listener -> listener.accept(sentence));
        }

        @Override
        public void warn(String sentence) {
            listeners.forEach(listener -> Notices.of(listener).warn(sentence));
        }
    }

    private final Path folder;
    private final Engine engine;
    private final Closer closer;
    private final Collection<Consumer<String>> listeners;
    private final ReentrantLock lock = new ReentrantLock(true);
    private final AtomicInteger waitingSources = new AtomicInteger();
    private final List<Waiter> waiters = new ArrayList<>();
    private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
    private final Thread worker = new Thread(this::workUntilStopped, "lockstep-work");
    private volatile boolean stopped;
    private volatile boolean keepsTime;

    /** Opens an engine with threads for its checkpoints and images. It does no work of its own until it is started. */
    public static LiveEngine open(Path folder, Settings settings, BiFunction<Path, Settings, Engine> opener) {
        Closer closer = new Closer();
        Collection<Consumer<String>> listeners = new CopyOnWriteArrayList<>(List.of(settings.notices()));
        Settings live = settings.withBackground(
                        thread("lockstep-checkpoints", closer), thread("lockstep-images", closer))
                .withNotices(new Broadcast(listeners));
        try {
            return new LiveEngine(folder, opener.apply(folder, live), closer, listeners);
        } catch (RuntimeException | Error e) {
            closer.closeAfter(e);
            throw e;
        }
    }

    private static Executor thread(String name, Closer closer) {
        ExecutorService executor = Executors.newSingleThreadExecutor(task -> new Thread(task, name));
        closer.add(() -> Threads.end(executor));
        return executor;
    }

    private LiveEngine(Path folder, Engine engine, Closer closer, Collection<Consumer<String>> listeners) {
        this.folder = folder;
        this.engine = engine;
        this.closer = closer;
        this.listeners = listeners;

        closer.add(() -> run(Engine::close));
    }

    /** Lets {@code now()} follow the machine's clock while the sources are quiet. Otherwise only their commits move it. */
    public void keepTime() {
        keepsTime = true;
    }

    public void start() {
        worker.start();
    }

    /** The user's Java functions. It takes no lock. */
    public FunctionRegistry functions() {
        return engine.functions();
    }

    public Path folder() {
        return folder;
    }

    public SourceContext sourceContext() {
        return sourceContext(Commit.DEFAULT_SOURCE);
    }

    public SourceContext sourceContext(String source) {
        Ingestion ingestion = call(core -> core.ingestion(source));
        LockedIngestion locked = new LockedIngestion(ingestion, lock, waitingSources);
        return new SourceParts(locked, locked, locked, ingestion.monitor());
    }

    /** By name, the state of each source's connection. It takes no lock, so it answers while the engine is busy. */
    public Map<String, SourceMonitor.Reading> sourceReadings() {
        Map<String, SourceMonitor.Reading> readings = new TreeMap<>();
        engine.sourceMonitors().forEach((name, monitor) -> readings.put(name, monitor.read()));
        return readings;
    }

    public PublishSignal publishSignal() {
        return engine.publishSignal();
    }

    /** A reader that the engine itself wakes. */
    public ViewReader reader(String view) {
        return new FileViewReader(
                new RevisionStore(folder),
                view,
                new StoreFolder(folder).scratch(),
                publishSignal().publishWatch());
    }

    /** Whether the calling thread holds the engine's lock, as it does within a hook. */
    public boolean isCallersTurn() {
        return lock.isHeldByCurrentThread();
    }

    /** Uses the engine under its lock. The calling thread must not be interrupted, because that closes the store's files. */
    public <T> T call(Function<Engine, T> action) {
        lock.lock();
        try {
            return action.apply(engine);
        } finally {
            lock.unlock();
        }
    }

    public void run(Consumer<Engine> action) {
        call(core -> {
            action.accept(core);
            return true;
        });
    }

    /** Passes notices to a listener until the returned Runnable is run. The listener must not block. */
    public Runnable listen(Consumer<String> listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    /** Has {@code action} run, on another thread, if the engine's own work fails. Every later call then throws. */
    @SuppressWarnings("FutureReturnValueIgnored") // The error is reported by close.
    public void onBreakdown(Runnable action) {
        failure.thenRun(action);
    }

    /** Waits until a condition holds, which is also told whether the engine is idle. False if it stops first. */
    public boolean await(BiPredicate<Engine, Boolean> condition) {
        return when(condition).join();
    }

    /**
     * As {@link #await}, without waiting. The result completes under the engine's lock, so what is chained to it must not
     * block. Cancelling it drops the condition.
     */
    public CompletableFuture<Boolean> when(BiPredicate<Engine, Boolean> condition) {
        Waiter waiter = new Waiter(condition, new CompletableFuture<>());
        if (call(unused -> !stopped && waiters.add(waiter))) {
            LockSupport.unpark(worker);
        } else {
            waiter.met().complete(false);
        }
        return waiter.met();
    }

    private void workUntilStopped() {
        try {
            while (!stopped) {
                LockSupport.parkNanos(call(unused -> step()));
            }
        } catch (RuntimeException | Error e) {
            stopped = true;
            failure.complete(e);
            publishSignal().signal();
        } finally {
            run(unused -> waiters.forEach(waiter -> waiter.met().complete(false)));
        }
    }

    /** Does one step of work, and gives the nanoseconds to rest before the next. */
    private long step() {
        long start = System.nanoTime();
        boolean isIdle = !engine.work();
        if (isIdle && keepsTime) {
            engine.tick();
        }
        // What is chained to a waiter may add another.
        for (Waiter waiter : List.copyOf(waiters)) {
            if (waiter.met().isDone() || waiter.condition().test(engine, isIdle)) {
                waiters.remove(waiter);
                waiter.met().complete(true);
            }
        }
        return isIdle ? TICK.toNanos() : waitingSources.get() > 0 ? System.nanoTime() - start : 0;
    }

    /** Ends the engine's own work after its present step, and with it all waiting. Any thread may call it. */
    public void stop() {
        stopped = true;
        LockSupport.unpark(worker);
    }

    /** Whether the engine's own work has met no error. It takes no lock. */
    public boolean isSound() {
        return !failure.isDone();
    }

    /** Throws the error at which the engine's own work ended, if there was one. */
    public void requireSound() {
        if (failure.isDone()) {
            BackgroundTask.resultOf(CompletableFuture.failedFuture(failure.join()));
        }
    }

    @Override
    public void close() {
        stop();
        Threads.join(worker);
        closer.close();
    }
}
