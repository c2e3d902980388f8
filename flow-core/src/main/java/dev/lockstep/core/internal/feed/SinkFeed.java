package dev.lockstep.core.internal.feed;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.Threads;
import dev.lockstep.core.internal.store.SinkMonitor;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.Position;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.PublishWatch;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.follow.FollowLoop;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps one sink supplied with every view of a running engine, and connects again whenever its destination is lost. */
public final class SinkFeed implements AutoCloseable {
    private static final int VERSIONS_PER_COMMIT = 2000;
    private static final long BYTES_PER_COMMIT = 8 << 20;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(200);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);
    private static final Duration IDLE_WAIT = Duration.ofSeconds(2);
    private static final Duration PING_PERIOD = Duration.ofSeconds(5);

    private final LiveEngine engine;
    private final SinkConnector connector;
    private final Notices notices;
    private final SinkMonitor monitor;
    private final FailedViews failed;
    private final Thread thread = new Thread(this::feedUntilStopped, "lockstep-sink");
    private final CountDownLatch stop = new CountDownLatch(1);
    private final CompletableFuture<LockstepException> failure = new CompletableFuture<>();
    private final Queue<CompletableFuture<Boolean>> drains = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Runnable abort;
    private @Nullable Thread aborting;
    private final AtomicLong commits = new AtomicLong();
    /** Each view's committed position. It outlasts a connection, so that retention spares a view that is left out. */
    private final Map<String, Position> committed = new HashMap<>();

    private SinkFeed(LiveEngine engine, SinkConnector connector, SinkMonitor monitor, Consumer<String> notices) {
        this.engine = engine;
        this.connector = connector;
        this.notices = prefixed(Notices.of(notices), "sink " + connector.name() + ": ");
        this.monitor = monitor;
        this.failed = new FailedViews(monitor, this.notices);
    }

    private static Notices prefixed(Notices notices, String prefix) {
        return new Notices() {
            @Override
            public void accept(String sentence) {
                notices.accept(prefix + sentence);
            }

            @Override
            public void warn(String sentence) {
                notices.warn(prefix + sentence);
            }
        };
    }

    public static SinkFeed start(LiveEngine engine, SinkConnector connector, Consumer<String> notices) {
        SinkMonitor monitor = engine.call(core -> core.sinks().attach(connector.name()));
        SinkFeed feed = new SinkFeed(engine, connector, monitor, notices);
        feed.thread.start();
        return feed;
    }

    /** Completes with the error that stops the sink for good, if one does. */
    public CompletableFuture<LockstepException> failure() {
        return failure;
    }

    private void feedUntilStopped() {
        Duration pause = FIRST_PAUSE;
        try {
            while (!isStopped()) {
                long before = commits.get();
                connectAndFeed();
                pause = commits.get() > before
                        ? FIRST_PAUSE
                        : Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
                if (stop.await(pause.toNanos(), TimeUnit.NANOSECONDS)) {
                    return;
                }
            }
        } catch (LockstepException e) {
            failure.complete(e.with(Fact.SINK, connector.name()));
        } catch (RuntimeException | InterruptedException | Error e) {
            failure.complete(
                    e instanceof OutOfMemoryError
                            ? ErrorCode.MEMORY_EXHAUSTED.error("a sink ran out of memory")
                            : ErrorCode.INTERNAL.error(e.toString(), e));
        }
    }

    private void connectAndFeed() throws InterruptedException {
        Map<String, ViewDelivery> views = new LinkedHashMap<>();
        UUID store = new StoreFolder(engine.folder()).storeId();
        SinkContext context = new SinkContext(store, notices, this::abortWith);
        try (SinkConnection destination = new SinkConnection(connector, context, commits::incrementAndGet);
                PublishWatch publishWatch = engine.publishSignal().publishWatch()) {
            if (outage() == null) {
                monitor.up();
            }
            failed.recordIn(destination);
            // A retry that fails takes the whole commit with it, so the other views get one of their own first.
            deliver(destination, views, false);
            noteContact();
            FollowLoop.on(publishWatch)
                    .lookingEvery(IDLE_WAIT)
                    .stoppingWhen(this::isStopped)
                    .run(() -> advance(destination, views));
        } catch (LockstepException e) {
            recordOrThrow(e);
        } finally {
            abort = null;
            views.values().forEach(ViewDelivery::close);
        }
    }

    /** Commits what is published, and says whether there was anything. If not, those who wait for that are told. */
    private boolean advance(SinkConnection destination, Map<String, ViewDelivery> views) {
        List<CompletableFuture<Boolean>> waiting = List.copyOf(drains);
        if (deliver(destination, views, true)) {
            noteContact();
            return true;
        }
        waiting.forEach(drain -> drain.complete(true));
        drains.removeIf(CompletableFuture::isDone);
        pingIfDue(destination);
        return false;
    }

    private void noteContact() {
        if (outage() != null) {
            notices.accept("it is reached again");
        }
        monitor.up();
    }

    /** Pings an idle destination. Otherwise one that goes down while the views are idle would look healthy. */
    private void pingIfDue(SinkConnection sink) {
        if (monitor.read().lastContact().orElseThrow().plus(PING_PERIOD).isBefore(Instant.now())) {
            sink.ping();
            monitor.up();
        }
    }

    private @Nullable LockstepException outage() {
        return monitor.read().outage().orElse(null);
    }

    private void abortWith(Runnable action) {
        abort = action;
        if (isStopped()) {
            action.run();
        }
    }

    /** One commit of all views. Says whether there was anything to commit. */
    private boolean deliver(SinkConnection sink, Map<String, ViewDelivery> views, boolean mayRetry) {
        long before = commits.get();
        RevisionStore store = new RevisionStore(engine.folder());
        for (PublishedView view : store.exists() ? store.views() : List.<PublishedView>of()) {
            if (!failed.contains(view.descriptor().name()) || (mayRetry && failed.retry(view.descriptor()))) {
                views.computeIfAbsent(
                                view.descriptor().name(),
                                name -> new ViewDelivery(name, engine, sink, connector.keepsHistory(), notices))
                        .prepare(view);
            }
        }
        giveWholeVersions(views.values(), engine.call(core -> core.progress().publishedVersion()));
        sink.commit();
        failed.confirmRetries();
        views.forEach((name, view) ->
                committed.compute(name, (unused, old) -> view.position().orElse(null)));
        Map<UUID, Long> delivered =
                committed.values().stream().collect(Collectors.toMap(Position::identity, Position::revision));
        engine.run(core -> core.sinks().advance(connector.name(), delivered));
        return commits.get() > before;
    }

    /**
     * Gives deltas a version at a time, up to the published one, so that views in step end each commit at the same version. A
     * version that changes columns gets a commit of its own, since it may lock a table, take long or be refused.
     */
    private static void giveWholeVersions(Collection<ViewDelivery> views, long published) {
        List<ViewDelivery> moving = new ArrayList<>(views);
        long bytes = 0;
        for (int versions = 0; versions < VERSIONS_PER_COMMIT && bytes < BYTES_PER_COMMIT; versions++) {
            moving.removeIf(view -> view.nextVersion() > published);
            if (moving.isEmpty()) {
                return;
            }
            long version =
                    moving.stream().mapToLong(ViewDelivery::nextVersion).min().orElseThrow();
            List<ViewDelivery> changing = moving.stream()
                    .filter(view -> view.changesColumnsAt(version))
                    .toList();
            if (!changing.isEmpty() && versions > 0) {
                return;
            }
            ViewDelivery.giveColumnChanges(changing);
            for (ViewDelivery view : moving) {
                bytes += view.nextVersion() == version ? view.giveDelta() : 0;
            }
            if (!changing.isEmpty()) {
                return;
            }
        }
    }

    /**
     * Notes an error that a new connection may get past, and throws any other. Damage to the store can be of the first kind,
     * since after a power cut a view's newest revisions are unreadable until the engine has written them again.
     */
    private void recordOrThrow(LockstepException error) {
        boolean isTransient =
                (error.code().errorClass() == ErrorClass.UNAVAILABLE && error.code() != ErrorCode.SINK_FAILED)
                        || (error.code() == ErrorCode.STORE_DAMAGED
                                && (outage() == null
                                        || engine.call(core -> core.progress().isReplaying())));
        if (isStopped()) {
            return;
        } else if (error.code() == ErrorCode.SINK_VIEW_FAILED && error.facts().containsKey(Fact.VIEW)) {
            failed.add(error.with(Fact.SINK, connector.name()));
            return;
        } else if (!isTransient) {
            throw error;
        } else if (outage() == null) {
            notices.warn(error.plainMessage() + "; trying again, while the views go on");
        }
        monitor.down(error.with(Fact.SINK, connector.name()));
    }

    private boolean isStopped() {
        return stop.getCount() == 0;
    }

    /**
     * Waits until the sink has everything that is published now. Throws if the sink has failed, has made no progress
     * for {@code patience}, or lacks only views that its destination refuses.
     */
    public void drain(Duration patience) {
        CompletableFuture<Boolean> drained = new CompletableFuture<>();
        drains.add(drained);
        engine.publishSignal().signal();
        for (long before = -1; !drained.isDone() && !isStopped(); ) {
            LockstepException lasting = before == commits.get() ? outage() : null;
            if (failure.isDone() || lasting != null) {
                throw failure.getNow(lasting).with(Fact.SINK, connector.name());
            }
            before = commits.get();
            Threads.awaitEnd(CompletableFuture.anyOf(drained, failure), patience);
        }
        Map<String, LockstepException> refused = monitor.read().failedViews();
        if (!isStopped() && !refused.isEmpty()) {
            throw requireNonNull(refused.get(Collections.min(refused.keySet())));
        }
    }

    /** Makes the feed end soon. Any thread may call it. */
    public void stop() {
        stop.countDown();
        drains.forEach(drain -> drain.complete(false));
        engine.publishSignal().signal();
        startAborting();
    }

    /** The action is the sink's own, and may block or throw, so it gets a thread that no other sink's stop depends on. */
    private synchronized void startAborting() {
        Runnable action = abort;
        if (action != null && aborting == null) {
            aborting = new Thread(action, "lockstep-sink-abort");
            aborting.setUncaughtExceptionHandler(
                    (unused, error) -> notices.warn("its connection could not be cut: " + error));
            aborting.start();
        }
    }

    private synchronized Optional<Thread> aborting() {
        return Optional.ofNullable(aborting);
    }

    @Override
    public void close() {
        stop();
        Threads.join(thread);
        aborting().ifPresent(Threads::join);
        engine.run(core -> core.sinks().detach(connector.name()));
    }
}
