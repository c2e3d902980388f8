package dev.lockstep.core;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.command.NoticeLog;
import dev.lockstep.core.internal.embedded.EngineHost;
import dev.lockstep.core.internal.feed.SinkFeed;
import dev.lockstep.core.internal.store.SinkMonitor;
import dev.lockstep.core.status.SinkHealth;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.sink.SinkConnector;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A sink that is attached. Its feed does the work, and its own thread drains and closes the feed at the end. */
final class SinkAttachment implements AttachedConsumers.ViewConsumer {
    /** How long a closing engine waits for a destination that is down. */
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(1);

    private record Started(SinkFeed feed, SinkMonitor monitor) {}

    private final EngineHost host;
    private final SinkConnector connector;
    private final AttachmentThread thread;

    /** Completes when the sink is to end, with how long it may then wait for a destination that is down. */
    private final CompletableFuture<Duration> ending = new CompletableFuture<>();

    private volatile @Nullable Started started;
    private volatile boolean isStopped;
    private volatile boolean isClosed;

    SinkAttachment(EngineHost host, SinkConnector connector) {
        this.host = host;
        this.connector = connector;
        this.thread = new AttachmentThread("lockstep-sink-end", "The sink " + name(), host.notices(), () -> {
            try (SinkFeed feed = requireNonNull(started).feed()) {
                feed.drain(ending.join());
            }
        });
    }

    String name() {
        return connector.name();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The error is thrown by drain.
    public synchronized void start(boolean isAwaited) {
        if (isClosed) {
            return;
        }
        SinkFeed feed = SinkFeed.start(host.engine(), connector, host.notices());
        started = new Started(
                feed,
                requireNonNull(
                        host.engine().call(core -> core.sinks().monitors()).get(name())));
        feed.failure().thenRun(this::finishSoon);
        if (isStopped) {
            feed.stop();
        }
        thread.start(isAwaited);
    }

    @Override
    public void finishSoon() {
        finishSoon(CLOSING_PATIENCE);
    }

    void finishSoon(Duration patience) {
        ending.complete(patience);
    }

    /** Makes it end without catching up. */
    void stop() {
        isStopped = true;
        Optional.ofNullable(started).ifPresent(running -> running.feed().stop());
        finishSoon();
    }

    /** Gives nothing for a sink that has not started, is closed, or has ended well. */
    Optional<SinkHealth> health() {
        Optional<LockstepException> failure = thread.failure().map(NoticeLog::catalogued);
        return Optional.ofNullable(started)
                .filter(unused -> !isClosed && (failure.isPresent() || !thread.hasEnded()))
                .map(running -> running.monitor().read())
                .map(reading -> new SinkHealth(
                        reading.isUp() && failure.isEmpty(),
                        reading.lastContact(),
                        failure.or(reading::outage),
                        reading.failedViews()));
    }

    @Override
    public AttachmentThread thread() {
        return thread;
    }

    @Override
    public CompletionStage<Void> ended() {
        return thread.ended();
    }

    @Override
    public void close() {
        host.requireOutsideHooks();
        synchronized (this) {
            isClosed = true;
            thread.abandon();
        }
        stop();
        thread.join();
    }
}
