package dev.lockstep.core.internal.feed;

import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.Threads;
import dev.lockstep.format.Position;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.sink.Sink;
import dev.lockstep.format.internal.sink.SinkFactory;
import dev.lockstep.revisions.internal.Doorbell;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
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
    private static final Duration IDLE_WAIT = Duration.ofSeconds(10);

    private final LiveEngine engine;
    private final SinkFactory factory;
    private final Consumer<String> notices;
    private final Thread thread = new Thread(this::feedUntilStopped, "lockstep-sink");
    private final CountDownLatch stop = new CountDownLatch(1);
    private final CompletableFuture<LockstepException> failure = new CompletableFuture<>();
    private final Queue<CompletableFuture<Boolean>> drains = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Runnable abort;
    private volatile @Nullable LockstepException outage;
    private final AtomicLong commits = new AtomicLong();

    private SinkFeed(LiveEngine engine, SinkFactory factory, Consumer<String> notices) {
        this.engine = engine;
        this.factory = factory;
        this.notices = sentence -> notices.accept("sink " + factory.name() + ": " + sentence);
    }

    public static SinkFeed start(LiveEngine engine, SinkFactory factory, Consumer<String> notices) {
        engine.run(core -> core.sinks().attach(factory.name()));
        SinkFeed feed = new SinkFeed(engine, factory, notices);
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
            failure.complete(e.with(Fact.SINK, factory.name()));
        } catch (RuntimeException | InterruptedException | Error e) {
            failure.complete(
                    e instanceof OutOfMemoryError
                            ? ErrorCode.MEMORY_EXHAUSTED.error("a sink ran out of memory")
                            : ErrorCode.INTERNAL.error(e.toString(), e));
        }
    }

    private void connectAndFeed() throws InterruptedException {
        Map<String, ViewDelivery> views = new LinkedHashMap<>();
        try (Sink sink = factory.open(engine.ingest().storeId(), notices, this::abortWith);
                Doorbell doorbell = engine.chime().doorbell()) {

            SinkCommits destination = new SinkCommits(sink, commits::incrementAndGet);
            while (!isStopped()) {
                List<CompletableFuture<Boolean>> waiting = List.copyOf(drains);
                if (!deliver(destination, views)) {
                    waiting.forEach(drain -> drain.complete(true));
                    drains.removeIf(CompletableFuture::isDone);
                    doorbell.await(List.of(), IDLE_WAIT.toNanos());
                }
            }
        } catch (LockstepException e) {
            endure(e);
        } finally {
            abort = null;
            views.values().forEach(ViewDelivery::close);
        }
    }

    private void abortWith(Runnable action) {
        abort = action;
        if (isStopped()) {
            action.run();
        }
    }

    /** One commit of all views. Says whether there was anything to commit. */
    private boolean deliver(SinkCommits sink, Map<String, ViewDelivery> views) {
        long before = commits.get();
        RevisionStore store = new RevisionStore(engine.folder());
        for (PublishedView view : store.exists() ? store.views() : List.<PublishedView>of()) {
            views.computeIfAbsent(
                            view.descriptor().name(),
                            name -> new ViewDelivery(name, engine.reader(name), sink, factory.keepsHistory(), notices))
                    .nextVersion();
        }
        giveWholeVersions(views.values(), engine.call(core -> core.standing().publishedVersion()));
        sink.commit();
        Map<UUID, Long> delivered = views.values().stream()
                .flatMap(view -> view.position().stream())
                .collect(Collectors.toMap(Position::identity, Position::revision));
        engine.run(core -> core.sinks().advance(factory.name(), delivered));
        if (outage != null) {
            outage = null;
            notices.accept("it is reached again");
        }
        return commits.get() > before;
    }

    /** The views that are in step all show a published version, so they leave each commit at the same one. */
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
            for (ViewDelivery view : moving) {
                bytes += view.nextVersion() == version ? view.giveDelta() : 0;
            }
        }
    }

    /** After a power cut, a view's newest revisions are unreadable until the engine has written them again. */
    private void endure(LockstepException error) {
        boolean mayPass = error.code().errorClass() == ErrorClass.UNAVAILABLE
                || (error.code() == ErrorCode.STORE_DAMAGED
                        && (outage == null
                                || engine.call(core -> core.standing().isReplaying())));
        if (isStopped()) {
            return;
        } else if (!mayPass) {
            throw error;
        } else if (outage == null) {
            notices.accept(error.getMessage() + "; trying again, while the views go on");
        }
        outage = error;
    }

    private boolean isStopped() {
        return stop.getCount() == 0;
    }

    /** Waits until the sink has all that is published now. Throws once it has failed, or has got no further for so long. */
    public void drain(Duration patience) {
        CompletableFuture<Boolean> drained = new CompletableFuture<>();
        drains.add(drained);
        engine.chime().ring();
        for (long before = -1; !drained.isDone() && !isStopped(); ) {
            LockstepException lasting = before == commits.get() ? outage : null;
            if (failure.isDone() || lasting != null) {
                throw failure.getNow(lasting).with(Fact.SINK, factory.name());
            }
            before = commits.get();
            Threads.awaitEnd(CompletableFuture.anyOf(drained, failure), patience);
        }
    }

    /** Makes the feed end soon. Any thread may call it. */
    public void stop() {
        stop.countDown();
        drains.forEach(drain -> drain.complete(false));
        engine.chime().ring();
        Optional.ofNullable(abort).ifPresent(Runnable::run);
    }

    @Override
    public void close() {
        stop();
        Threads.join(thread);
        engine.run(core -> core.sinks().detach(factory.name()));
    }
}
