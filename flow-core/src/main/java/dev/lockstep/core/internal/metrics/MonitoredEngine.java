package dev.lockstep.core.internal.metrics;

import dev.lockstep.core.internal.LiveEngine;
import java.time.Clock;
import java.util.OptionalLong;

/** What the servers and the metrics need of a {@code FlowEngine} beyond its public methods. {@code unwrap} gives it. */
public interface MonitoredEngine {
    LiveEngine live();

    Clock clock();

    /**
     * The bytes of log that the attached databases keep for this store, if any does. It asks them, so it may be slow, and
     * throws a catalogued error if one is out of reach.
     */
    OptionalLong bytesHeldBySources();

    /** Runs an action when the engine closes, while its store is still open. */
    void onClose(Runnable action);
}
