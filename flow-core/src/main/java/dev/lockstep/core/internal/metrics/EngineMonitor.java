package dev.lockstep.core.internal.metrics;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.Threads;
import dev.lockstep.core.internal.probe.EngineProbe;
import dev.lockstep.core.internal.probe.EngineSample;
import dev.lockstep.core.internal.store.SinkMonitor;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.BackgroundTask;
import dev.lockstep.revisions.internal.RevisionStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Samples an engine at a steady pace, so that the cost is the same however many ask. Every sample is taken on the monitor's
 * own thread, because it reads the store's files, which an interrupt of a caller's thread would close.
 */
public final class EngineMonitor implements AutoCloseable {
    public static final Duration DEFAULT_PERIOD = Duration.ofSeconds(1);

    /** For so long in each period, the engine waits while its state is counted. */
    private static final Duration CENSUS_TIME = Duration.ofMillis(10);

    private final LiveEngine engine;
    private final Duration period;
    private final Consumer<MonitorSample> listener;
    private final EngineProbe probe;
    private final Clock clock;
    private final Instant started;
    private final SlotPoller slot;
    private final Map<UUID, LagTracker> lagTrackers = new HashMap<>();
    private final RateHistory versions = new RateHistory();
    private final CompletableFuture<Boolean> hasSample = new CompletableFuture<>();
    private final CountDownLatch stop = new CountDownLatch(1);
    private final Thread thread = new Thread(this::sampleUntilStopped, "lockstep-monitor");
    private volatile @Nullable MonitorSample latest;

    /**
     * Returns once there is a sample. The engine counts its views' work from now on.
     *
     * @param listener takes each later sample, on the monitor's thread
     */
    public static EngineMonitor start(MonitoredEngine engine, Duration period, Consumer<MonitorSample> listener) {
        EngineMonitor monitor = new EngineMonitor(engine, period, listener);
        monitor.thread.start();
        BackgroundTask.resultOf(monitor.hasSample);
        monitor.slot.start();
        return monitor;
    }

    private EngineMonitor(MonitoredEngine monitored, Duration period, Consumer<MonitorSample> listener) {
        this.engine = monitored.live();
        this.period = period;
        this.listener = listener;
        this.probe = engine.call(Engine::probe);
        this.clock = monitored.clock();
        this.started = clock.instant();
        this.slot = new SlotPoller(monitored::bytesHeldBySources, clock);
    }

    public MonitorSample latest() {
        return requireNonNull(latest);
    }

    private void sampleUntilStopped() {
        try {
            latest = takeSample();
            hasSample.complete(true);
        } catch (RuntimeException | Error e) {
            hasSample.completeExceptionally(e);
            return;
        }

        try {
            while (!stop.await(period.toNanos(), TimeUnit.NANOSECONDS)) {
                refresh();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void refresh() {
        try {
            latest = takeSample();
        } catch (LockstepException e) {
            // A fault of the disk is the engine's to report. Meanwhile the sample's age shows that it is stale.
        }
        listener.accept(latest());
    }

    private MonitorSample takeSample() {
        record UnderLock(EngineProbe.StateSizes state, EngineSample engine, Map<String, SinkMonitor> sinks) {}
        UnderLock read = engine.call(core -> new UnderLock(
                probe.countState(CENSUS_TIME), probe.sample(), core.sinks().monitors()));
        long version = read.engine().version();
        Instant now = clock.instant();

        Map<UUID, MonitorSample.View> views = new LinkedHashMap<>();
        for (EngineSample.View view : read.engine().views()) {
            UUID identity = view.stored().identity();
            LagTracker tracker =
                    lagTrackers.computeIfAbsent(identity, unused -> new LagTracker(new RevisionStore(engine.folder())));
            views.put(identity, tracker.next(view, version, now));
        }
        lagTrackers.keySet().retainAll(views.keySet());

        return new MonitorSample(
                clock,
                now,
                read.engine(),
                views,
                versions.next(version),
                read.state(),
                slot.read(),
                read.sinks(),
                started);
    }

    @Override
    public void close() {
        stop.countDown();
        slot.stop();
        Threads.join(thread);
    }
}
