package dev.lockstep.core;

import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.status.SinkHealth;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** An engine's sinks and listeners. Those that are added before the engine starts wait for that. */
final class AttachedConsumers {
    /** The time that all of them share to catch up when the engine closes. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** An attachment that reads the views. */
    interface ViewConsumer extends Attachment {
        /** See {@link AttachmentThread#start}. */
        void start(boolean isAwaited);

        /** Makes it end once it has all that is published. */
        void finishSoon();

        AttachmentThread thread();
    }

    private final List<ViewConsumer> all = new CopyOnWriteArrayList<>();

    /** The newest sink of each name, and the newest listeners of each view, stay here after a failure so that health shows it. */
    private final Map<String, SinkAttachment> sinks = new ConcurrentHashMap<>();

    private final List<ListenerAttachment> listeners = new CopyOnWriteArrayList<>();
    private boolean isStarted;

    synchronized Attachment addSink(SinkAttachment sink) {
        SinkAttachment earlier = sinks.get(sink.name());
        if (earlier != null && !earlier.thread().hasEnded()) {
            throw ErrorCode.BAD_ARGUMENT.error("this sink is attached already").with(Fact.SINK, sink.name());
        }
        add(sink);
        sinks.put(sink.name(), sink);
        return sink;
    }

    synchronized Attachment addListener(ListenerAttachment listener) {
        listeners.removeIf(earlier -> earlier.thread().hasEnded()
                && (earlier.problem().isEmpty() || earlier.view().equals(listener.view())));
        listeners.add(listener);
        add(listener);
        return listener;
    }

    private void add(ViewConsumer consumer) {
        if (isStarted) {
            consumer.start(false);
        }
        all.removeIf(earlier -> earlier.thread().hasEnded());
        all.add(consumer);
    }

    /** @param awaitsSinks whether the caller will throw a sink's error, through {@link #drainSinks} */
    synchronized void start(boolean awaitsSinks) {
        isStarted = true;
        all.forEach(consumer -> consumer.start(awaitsSinks && consumer instanceof SinkAttachment));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The error is thrown by drainSinks.
    void onSinkFailure(Runnable action) {
        sinks.values()
                .forEach(sink -> sink.ended().whenComplete((unused, error) -> {
                    if (error != null) {
                        action.run();
                    }
                }));
    }

    /** Ends each sink once it has all that is published, and throws the error of one that has not. */
    void drainSinks(Duration patience) {
        // A closer runs every step, so that one sink's error does not cut the others short.
        try (Closer waits = new Closer()) {
            for (SinkAttachment sink : new TreeMap<>(sinks).values()) {
                sink.finishSoon(patience);
                waits.add(sink.thread()::awaitResult);
            }
        }
    }

    void stopSinks() {
        sinks.values().forEach(SinkAttachment::stop);
    }

    Map<String, SinkHealth> sinkHealth() {
        Map<String, SinkHealth> health = new HashMap<>();
        sinks.forEach((name, sink) -> sink.health().ifPresent(found -> health.put(name, found)));
        return health;
    }

    Map<String, String> failedListeners() {
        Map<String, String> problems = new HashMap<>();
        listeners.forEach(listener -> listener.problem().ifPresent(problem -> problems.put(listener.view(), problem)));
        return problems;
    }

    void finish() {
        if (isStarted()) {
            all.forEach(ViewConsumer::finishSoon);
            long start = System.nanoTime();
            all.forEach(consumer -> consumer.thread().await(GRACE.minusNanos(System.nanoTime() - start)));
        }
        all.forEach(Attachment::close);
    }

    private synchronized boolean isStarted() {
        return isStarted;
    }
}
