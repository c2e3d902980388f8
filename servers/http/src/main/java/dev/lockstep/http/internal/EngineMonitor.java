package dev.lockstep.http.internal;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.Threads;
import dev.lockstep.core.internal.Vitals;
import dev.lockstep.core.internal.Watch;
import dev.lockstep.core.internal.store.SinkMonitor;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.spi.internal.source.DatabaseSource;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Measures the engine at a steady pace, on a thread of its own, so that the cost is the same however many ask. */
final class EngineMonitor implements AutoCloseable {
    /** For so long in each period, the engine waits while its state is counted. */
    private static final Duration CENSUS_TIME = Duration.ofMillis(10);

    private final LiveEngine engine;
    private final Watch watch;
    private final SlotPoller slot = new SlotPoller();
    private final Duration period;
    private final Instant started = Instant.now();
    private final Map<UUID, LagTracker> lagTrackers = new HashMap<>();
    private final RateHistory transactions = new RateHistory();
    private final CountDownLatch stop = new CountDownLatch(1);
    private final Thread thread = new Thread(this::measureUntilStopped, "lockstep-monitor");
    private volatile MonitorSample sample;
    private volatile boolean hasSeenReady;

    static EngineMonitor start(LiveEngine engine, Optional<DatabaseSource> source, Duration period) {
        EngineMonitor monitor = new EngineMonitor(engine, period);
        source.ifPresent(database ->
                monitor.slot.start(database, monitor.sample.vitals().catalog().storeId()));
        monitor.thread.start();
        return monitor;
    }

    private EngineMonitor(LiveEngine engine, Duration period) {
        this.engine = engine;
        this.period = period;
        this.watch = engine.call(Engine::watch);
        this.sample = takeSample();
    }

    MonitorSample sample() {
        return sample;
    }

    /** It stays so, since a view that is added later must not take the others out of service. */
    boolean hasSeenReady() {
        return hasSeenReady;
    }

    private void measureUntilStopped() {
        try {
            while (!stop.await(period.toNanos(), TimeUnit.NANOSECONDS)) {
                measure();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void measure() {
        try {
            sample = takeSample();
            hasSeenReady = hasSeenReady || isReady(sample.vitals());
        } catch (LockstepException e) {
            // A fault of the disk is the engine's to report. Meanwhile the sample's age shows that it is stale.
        }
    }

    private static boolean isReady(Vitals vitals) {
        return vitals.version() > 0
                && vitals.hasRecovered()
                && vitals.views().stream()
                        .noneMatch(
                                view -> view.stored().is(Listing.Role.HOLDER) && view.state() == ViewState.BACKFILLING);
    }

    private MonitorSample takeSample() {
        record Look(Watch.StateSizes state, Vitals vitals, Map<String, SinkMonitor> sinks) {}
        Look look = engine.call(core -> new Look(
                watch.countState(CENSUS_TIME), watch.vitals(), core.sinks().monitors()));
        Vitals vitals = look.vitals();
        Instant now = Instant.now();
        Map<UUID, MonitorSample.View> views = new LinkedHashMap<>();
        for (Vitals.View view : vitals.views()) {
            UUID identity = view.stored().identity();
            LagTracker tracker =
                    lagTrackers.computeIfAbsent(identity, unused -> new LagTracker(new RevisionStore(engine.folder())));
            views.put(identity, tracker.next(view, vitals.version(), now));
        }
        lagTrackers.keySet().retainAll(views.keySet());
        return new MonitorSample(
                now,
                vitals,
                views,
                transactions.next(vitals.version()),
                look.state(),
                slot.read(),
                look.sinks(),
                started);
    }

    @Override
    public void close() {
        stop.countDown();
        slot.stop();
        Threads.join(thread);
    }
}
