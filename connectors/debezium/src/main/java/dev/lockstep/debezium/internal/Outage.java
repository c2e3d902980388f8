package dev.lockstep.debezium.internal;

import dev.lockstep.format.error.LockstepException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Paces the attempts at something that keeps failing. A run that follows never gives up, and now and then says so. */
final class Outage {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    private final Run run;
    private @Nullable Deadline patience;
    private Duration pause = FIRST_PAUSE;

    Outage(Run run) {
        this.run = run;
    }

    /** Notes a failure, and gives the pause before the next attempt. */
    Duration endure(String action, LockstepException failure) {
        if (patience == null || patience.hasPassed()) {
            Duration limit = run.pace().outage();
            patience = Deadline.after(limit);
            String howLong = run.untilIdle() ? " for up to " + limit.toSeconds() + " s" : "";
            run.notices().accept(action + howLong + ": " + failure.getMessage());
        }
        Duration next = pause;
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        return next;
    }

    boolean isUnderWay() {
        return patience != null;
    }

    boolean hasLastedTooLong() {
        return run.untilIdle() && patience != null && patience.hasPassed();
    }

    void end() {
        patience = null;
        pause = FIRST_PAUSE;
    }
}
