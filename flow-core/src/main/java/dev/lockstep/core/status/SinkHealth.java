package dev.lockstep.core.status;

import dev.lockstep.format.error.LockstepException;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * How a sink's connection stands.
 *
 * @param isUp whether its destination can be written
 * @param lastContact absent until the destination has answered in this run
 * @param problem the outage that the sink is waiting out, or the error that has stopped it
 * @param failedViews by name, the views that the destination cannot take, each with its error
 */
public record SinkHealth(
        boolean isUp,
        Optional<Instant> lastContact,
        Optional<LockstepException> problem,
        Map<String, LockstepException> failedViews) {
    public SinkHealth {
        failedViews = Collections.unmodifiableMap(new TreeMap<>(failedViews));
    }
}
