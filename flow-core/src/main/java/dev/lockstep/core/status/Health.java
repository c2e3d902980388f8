package dev.lockstep.core.status;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * How a running engine is doing. The three flags suit the liveness, startup and readiness probes of an orchestrator. A view,
 * a sink or a listener that fails changes none of them, since the other views still serve.
 *
 * <pre>{@code
 * Health health = engine.health();
 * health.sinks().forEach((name, sink) -> sink.problem().ifPresent(alerts::raise));
 * return health.isReady() ? 200 : 503;
 * }</pre>
 *
 * @param isLive false once an error, such as a full disk, has stopped the engine itself
 * @param hasStarted whether the store has had its first snapshot, and all views have recovered and finished their backfills.
 *     It then stays true, so that a view that is added later does not take the others out of service.
 * @param isReady whether the engine is live, has started, is not stopping, and has every source up
 * @param sources by name, those that are attached or fed by hand
 * @param sinks by name, those that are attached
 * @param failedListeners by view, the error that has ended a listener, until that is closed or the view has a new one
 */
public record Health(
        boolean isLive,
        boolean hasStarted,
        boolean isReady,
        Map<String, SourceHealth> sources,
        Map<String, SinkHealth> sinks,
        Map<String, String> failedListeners) {
    public Health {
        sources = Collections.unmodifiableMap(new TreeMap<>(sources));
        sinks = Collections.unmodifiableMap(new TreeMap<>(sinks));
        failedListeners = Collections.unmodifiableMap(new TreeMap<>(failedListeners));
    }
}
