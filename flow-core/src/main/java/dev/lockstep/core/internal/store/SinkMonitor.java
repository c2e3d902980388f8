package dev.lockstep.core.internal.store;

import dev.lockstep.format.error.LockstepException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * The connection state of an attached sink, for metrics and {@code status}. Its feed writes it, and any thread may
 * read it.
 */
public final class SinkMonitor {
    /**
     * @param lastContact absent until the destination has answered in this run
     * @param outage why the destination cannot be written for now
     * @param failedViews by name, the views that the destination cannot take, each with a SINK_VIEW_FAILED
     */
    public record Reading(
            Optional<Instant> lastContact,
            Optional<LockstepException> outage,
            Map<String, LockstepException> failedViews) {
        public boolean isUp() {
            return lastContact.isPresent() && outage.isEmpty();
        }
    }

    private volatile Reading reading = new Reading(Optional.empty(), Optional.empty(), Map.of());

    /** Says that the destination has just answered. */
    public void up() {
        reading = new Reading(Optional.of(Instant.now()), Optional.empty(), reading.failedViews());
    }

    public void down(LockstepException cause) {
        reading = new Reading(reading.lastContact(), Optional.of(cause), reading.failedViews());
    }

    public void failedViews(Map<String, LockstepException> errors) {
        reading = new Reading(reading.lastContact(), reading.outage(), Map.copyOf(errors));
    }

    public Reading read() {
        return reading;
    }
}
