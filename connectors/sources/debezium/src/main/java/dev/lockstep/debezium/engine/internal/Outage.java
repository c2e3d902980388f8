package dev.lockstep.debezium.engine.internal;

import dev.lockstep.format.error.LockstepException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Paces the attempts at something that keeps failing. A run that follows never gives up, and now and then says so. */
public final class Outage {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    private final Duration limit;
    private final boolean givesUp;
    private final Consumer<String> notices;
    private @Nullable Deadline patience;
    private Duration pause = FIRST_PAUSE;

    /** @param limit how long it lasts before the run gives up or, if that never does, between notices */
    public Outage(Duration limit, boolean givesUp, Consumer<String> notices) {
        this.limit = limit;
        this.givesUp = givesUp;
        this.notices = notices;
    }

    /** Notes a failure, and gives the pause before the next attempt. */
    public Duration endure(String action, LockstepException failure) {
        if (patience == null || patience.hasPassed()) {

            patience = Deadline.after(limit);
            String howLong = givesUp ? " for up to " + limit.toSeconds() + " s" : "";
            notices.accept(action + howLong + ": " + failure.getMessage());
        }
        Duration next = pause;
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        return next;
    }

    public boolean isUnderWay() {
        return patience != null;
    }

    public boolean hasLastedTooLong() {
        return givesUp && patience != null && patience.hasPassed();
    }

    public void end() {
        patience = null;
        pause = FIRST_PAUSE;
    }
}
