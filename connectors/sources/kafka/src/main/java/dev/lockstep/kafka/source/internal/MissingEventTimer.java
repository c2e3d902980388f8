package dev.lockstep.kafka.source.internal;

import dev.lockstep.format.error.LockstepException;
import java.time.Duration;
import java.util.Optional;

/**
 * Tells when a transaction has waited too long for the same event. Each call counts for at most two polls, so an outage of the
 * brokers does not use up the time.
 */
final class MissingEventTimer {
    static final Duration POLL = Duration.ofMillis(100);

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private String lacking = "";
    private long lookedNanos;
    private long waitedNanos;

    /** To be asked after each fetch. */
    Optional<LockstepException> overdue(EventGrouping grouping) {
        Optional<LockstepException> missingEvent = grouping.missingEvent();
        String now = missingEvent.map(LockstepException::plainMessage).orElse("");
        long nanos = System.nanoTime();
        waitedNanos = now.equals(lacking) ? waitedNanos + Math.min(nanos - lookedNanos, 2 * POLL.toNanos()) : 0;
        lookedNanos = nanos;
        lacking = now;
        return waitedNanos > LONGEST_WAIT.toNanos() ? missingEvent : Optional.empty();
    }
}
