package dev.lockstep.database.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.Notices;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Exponential backoff for the failed attempts at one operation. It tells the user once in each {@code limit}. */
public final class Outage {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    private final Duration limit;
    private final boolean givesUp;
    private final Notices notices;
    private @Nullable Deadline limitEnd;
    private Duration pause = FIRST_PAUSE;

    /** @param limit how long it lasts before the run gives up or, if that never does, between notices */
    public Outage(Duration limit, boolean givesUp, Notices notices) {
        this.limit = limit;
        this.givesUp = givesUp;
        this.notices = notices;
    }

    /** Repeats an attempt for as long as it throws SOURCE_UNAVAILABLE and the outage has not lasted too long. */
    public <T> T retry(String action, StopSignal stop, Supplier<T> attempt) {
        while (true) {
            try {
                return attempt.get();
            } catch (LockstepException e) {
                if (e.code() != ErrorCode.SOURCE_UNAVAILABLE || hasLastedTooLong()) {
                    throw e;
                }
                stop.pause(recordFailure(action, e));
            }
        }
    }

    /** Gives the pause before the next attempt. */
    Duration recordFailure(String action, LockstepException failure) {
        if (limitEnd == null || limitEnd.hasPassed()) {

            limitEnd = Deadline.after(limit);
            String howLong = givesUp ? " for up to " + limit.toSeconds() + " s" : "";
            notices.warn(action + howLong + ": " + failure.plainMessage());
        }
        Duration next = pause;
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        return next;
    }

    boolean isUnderWay() {
        return limitEnd != null;
    }

    boolean hasLastedTooLong() {
        return givesUp && limitEnd != null && limitEnd.hasPassed();
    }

    void end() {
        limitEnd = null;
        pause = FIRST_PAUSE;
    }
}
