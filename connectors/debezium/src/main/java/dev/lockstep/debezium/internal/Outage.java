package dev.lockstep.debezium.internal;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** A spell without the source, which lasts from the first failure until the store moves again. */
final class Outage {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    private final Optional<String> position;
    private final Deadline deadline;
    private Duration pause = FIRST_PAUSE;

    Outage(Optional<String> position, Duration limit) {
        this.position = position;
        this.deadline = Deadline.after(limit);
    }

    boolean isOver(Optional<String> positionNow) {
        return !position.equals(positionNow);
    }

    boolean hasLastedTooLong() {
        return deadline.hasPassed();
    }

    Duration nextPause() {
        Duration next = pause;
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        return next;
    }
}
