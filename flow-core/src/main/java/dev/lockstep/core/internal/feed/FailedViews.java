package dev.lockstep.core.internal.feed;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.store.SinkMonitor;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.spi.Notices;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The views that a sink's destination has refused, and when to try each again: at once, since a later revision may be without
 * the row, and then after ever longer pauses. The feed's thread owns it.
 */
final class FailedViews {
    private static final long FIRST_PAUSE_NANOS = Duration.ofSeconds(1).toNanos();
    private static final long LONGEST_PAUSE_NANOS = Duration.ofMinutes(1).toNanos();
    /** A try can load a whole table while the other views wait, so the pause after it is at least so many times as long. */
    private static final long PAUSE_PER_TRY = 10;

    private enum Stage {
        UNRECORDED,
        WAITING,
        TRYING
    }

    private static final class Failure {
        LockstepException error;
        Stage stage = Stage.UNRECORDED;

        @Nullable
        UUID identity;

        long pauseNanos;
        long triedAtNanos;
        long dueAtNanos = System.nanoTime();

        Failure(LockstepException error) {
            this.error = error;
        }
    }

    private final Map<String, Failure> failures = new LinkedHashMap<>();
    private final SinkMonitor monitor;
    private final Notices notices;

    FailedViews(SinkMonitor monitor, Notices notices) {
        this.monitor = monitor;
        this.notices = notices;
    }

    void add(LockstepException error) {
        String view = requireNonNull(error.facts().get(Fact.VIEW));
        Failure failure = failures.get(view);
        if (failure == null) {
            failures.put(view, new Failure(error));
            notices.warn("view " + view + " is left out until it can be written: " + error.report());
        } else if (failure.stage == Stage.TRYING) {
            long now = System.nanoTime();
            failure.error = error;
            failure.stage = Stage.UNRECORDED;
            failure.pauseNanos = Math.min(Math.max(2 * failure.pauseNanos, FIRST_PAUSE_NANOS), LONGEST_PAUSE_NANOS);
            failure.dueAtNanos = now + Math.max(failure.pauseNanos, PAUSE_PER_TRY * (now - failure.triedAtNanos));
        } else {
            // The destination has refused the record of the failure too, so that is not tried again.
            failure.stage = Stage.WAITING;
        }
        publish();
    }

    /** Records each new failure in the destination, through a connection that has just been opened. */
    void recordIn(SinkConnection sink) {
        failures.forEach((view, failure) -> {
            if (failure.stage == Stage.UNRECORDED) {
                sink.give(view, destination -> destination.fail(view, failure.error));
                sink.commit();
            }
            failure.stage = Stage.WAITING;
        });
    }

    boolean contains(String view) {
        return failures.containsKey(view);
    }

    /** Begins another try of a failed view if its pause is over or it has been rebuilt, and says whether it did. */
    boolean retry(ViewDescriptor view) {
        Failure failure = requireNonNull(failures.get(view.name()));
        long now = System.nanoTime();
        if (now - failure.dueAtNanos < 0 && view.identity().equals(failure.identity)) {
            return false;
        }
        failure.stage = Stage.TRYING;
        failure.identity = view.identity();
        failure.triedAtNanos = now;
        return true;
    }

    /** Says that what was being tried is committed. */
    void confirmRetries() {
        for (Map.Entry<String, Failure> failure : Map.copyOf(failures).entrySet()) {
            if (failure.getValue().stage == Stage.TRYING) {
                failures.remove(failure.getKey());
                publish();
                notices.accept("view " + failure.getKey() + " is written again");
            }
        }
    }

    private void publish() {
        Map<String, LockstepException> errors = new HashMap<>();
        failures.forEach((view, failure) -> errors.put(view, failure.error));
        monitor.failedViews(errors);
    }
}
