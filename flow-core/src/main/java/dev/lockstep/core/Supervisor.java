package dev.lockstep.core;

import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.control.CallThreads;
import dev.lockstep.core.internal.control.Cancellation;
import dev.lockstep.core.internal.control.ControlServer;
import dev.lockstep.core.internal.control.RunningEngine;
import dev.lockstep.core.internal.embedded.EngineHost;
import dev.lockstep.core.internal.embedded.ViewReads;
import dev.lockstep.core.internal.metrics.MonitoredEngine;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.status.Health;
import dev.lockstep.core.status.SourceHealth;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.source.SourceConnector;
import java.time.Clock;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Predicate;

/** Starts, watches and stops the parts of one {@link FlowEngine} in the right order. */
final class Supervisor implements RunningEngine, MonitoredEngine {
    /** How long a run that has reached its end waits for a destination that is down. */
    private static final Duration SINK_PATIENCE = Duration.ofSeconds(30);

    /** The source that the builder was told to follow, and the views that its flow concerns. */
    record Followed(SourceAttachment source, Set<String> views) {}

    private final EngineHost host;
    private final AttachedSources sources;
    private final Optional<Followed> followed;
    private final AttachedConsumers consumers = new AttachedConsumers();
    private final ViewReads reads;
    private final Deque<Runnable> closeActions = new ConcurrentLinkedDeque<>();
    private Optional<ControlServer> controlServer = Optional.empty();
    private volatile boolean hasStarted;
    private volatile boolean isStopped;
    private volatile boolean hasRunToEnd;

    Supervisor(EngineHost host, AttachedSources sources, Optional<Followed> followed) {
        this.host = host;
        this.sources = sources;
        this.followed = followed;
        this.reads = new ViewReads(host);
    }

    EngineHost host() {
        return host;
    }

    AttachedSources sources() {
        return sources;
    }

    AttachedConsumers consumers() {
        return consumers;
    }

    ViewReads reads() {
        return reads;
    }

    void start() {
        start(false, false);
    }

    /** @param isAwaited whether a caller waits to throw the errors of the source and the sinks, so that they need no notice */
    @SuppressWarnings("FutureReturnValueIgnored") // It only sets a flag.
    private void start(boolean untilIdle, boolean isAwaited) {
        host.run(() -> {
            host.markStarted();
            LiveEngine engine = host.engine();
            // The sinks come first, so that retention keeps what they have yet to take.
            consumers.start(isAwaited);
            engine.onBreakdown(sources::stop);
            if (!untilIdle) {
                engine.keepTime();
            }
            engine.when((core, isIdle) -> core.progress().isServing()).thenAccept(isMet -> {
                if (isMet) {
                    hasStarted = true;
                }
            });
            engine.start();
            synchronized (this) {
                if (host.isOnDisk() && !host.isClosing()) {
                    controlServer = ControlServer.start(this, host.notices());
                }
            }
            followed.ifPresent(flow -> flow.source().startFollowed(untilIdle, isAwaited));
        });
    }

    /** Waits until the views have published again all that they had before a crash. */
    void awaitRecovery() {
        host.engine().await((core, isIdle) -> isIdle || core.progress().hasRecovered());
        host.engine().requireSound();
    }

    void run(boolean untilIdle) {
        SourceAttachment source = followed.orElseThrow(
                        () -> new IllegalStateException("the builder was given no source to follow"))
                .source();
        start(untilIdle, true);
        host.read(cancellation -> {
            cancellation.onCancel(this::stop);
            consumers.onSinkFailure(source::stop);
            try {
                awaitViewsAfter(source);
            } catch (RuntimeException | Error e) {
                consumers.stopSinks();
                throw e;
            }
            consumers.drainSinks(SINK_PATIENCE);
            hasRunToEnd = true;
            return true;
        });
        Cancellation.requireNoInterrupt();
    }

    private void awaitViewsAfter(SourceAttachment source) {
        try {
            source.awaitEnd();
        } catch (LockstepException e) {
            // All that came before a bad event is published, even by a view that is behind.
            if (e.code().errorClass() == ErrorClass.BAD_DATA) {
                host.awaitIdle();
            }
            throw e;
        }
        host.awaitIdle();
    }

    void stop() {
        isStopped = true;
        sources.stop();
        host.engine().stop();
        consumers.stopSinks();
    }

    /** Whether the engine is ready by its views as they are now, also those that were added after it had started. */
    boolean isServing() {
        sources.requireNoneFailed();
        if (!host.read(unused -> host.engine().call(core -> core.progress().isServing()))) {
            return false;
        }
        hasStarted = true;
        return health().isReady();
    }

    @Override
    public Health health() {
        boolean isLive = host.engine().isSound();
        Map<String, SourceHealth> bySource = sources.health();
        boolean isReady = isLive
                && hasStarted
                && !isStopped
                && !host.isClosing()
                && bySource.values().stream().allMatch(SourceHealth::isUp);
        return new Health(isLive, hasStarted, isReady, bySource, consumers.sinkHealth(), consumers.failedListeners());
    }

    List<LockstepException> failures() {
        host.requireOutsideHooks();
        return failuresOf(view -> followed.isEmpty() || followed.get().views().contains(view));
    }

    private List<LockstepException> failuresOf(Predicate<String> views) {
        return CallThreads.onNewThread(
                () -> host.engine().call(core -> core.progress().failures(views)));
    }

    @Override
    public LiveEngine live() {
        return host.engine();
    }

    @Override
    public SourceAccess sourceAccess() {
        return sources.access(FlowEngine.DEFAULT_SOURCE);
    }

    @Override
    public Optional<SourceConnector> defaultConnector() {
        return sources.connector(FlowEngine.DEFAULT_SOURCE);
    }

    @Override
    public void startNewTables() {
        if (!host.isClosing()) {
            sources.startNewTables();
        }
    }

    @Override
    public Clock clock() {
        return host.connectorContext().clock();
    }

    @Override
    public OptionalLong bytesHeldBySources() {
        return sources.bytesHeld();
    }

    @Override
    public void onClose(Runnable action) {
        closeActions.add(action);
    }

    void close() {
        Closer steps = new Closer();
        // A closer runs its steps from the last to the first.
        steps.add(this::reportOtherFailures);
        steps.add(host::closeStore);
        steps.add(reads::close);
        steps.add(host::stopReads);
        steps.add(consumers::finish);
        steps.add(host::stopCalls);
        steps.add(sources::close);
        steps.add(this::stopCommands);
        closeActions.forEach(steps::add);
        Thread caller = Thread.currentThread();
        host.close(() -> AttachmentThread.closeFor(caller, steps::close));
    }

    private synchronized void stopCommands() {
        host.engine().stop();
        controlServer.ifPresent(ControlServer::close);
    }

    /** A failed view that the flow no longer names is no fault of this run, and so gets only a notice. */
    private void reportOtherFailures() {
        if (hasRunToEnd) {
            failuresOf(view -> !followed.orElseThrow().views().contains(view))
                    .forEach(failure -> host.notices()
                            .warn("View " + failure.facts().get(Fact.VIEW) + " has failed, and is not in this flow."));
        }
    }
}
