package dev.lockstep.spi.source;

import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a source says of its own connection, for metrics and {@code status}. Any thread may use it, and no call waits. */
public final class SourceMonitor {
    /** What a backlog is counted in. */
    public enum Unit {
        BYTES,
        RECORDS
    }

    /** How much the source holds that the store has not read yet. */
    public record Backlog(long amount, Unit unit) {}

    /**
     * @param lastContact absent until the source has answered in this run
     * @param problem why it is down, if it has said
     */
    public record Reading(
            boolean isUp, Optional<Instant> lastContact, Optional<String> problem, Optional<Backlog> backlog) {}

    private final Clock clock;
    private volatile boolean isUp;
    private volatile @Nullable Instant lastContact;
    private volatile @Nullable String problem;
    private volatile @Nullable Backlog backlog;

    public SourceMonitor(Clock clock) {
        this.clock = clock;
    }

    /** Says that the source has just answered. It reads the clock, so call it for a poll or a batch, not for a row. */
    public void up() {
        lastContact = clock.instant();
        problem = null;
        isUp = true;
    }

    /** Says that changes cannot be read for now. The last backlog stands. */
    public void down(String cause) {
        isUp = false;
        problem = cause;
    }

    public void backlog(long amount, Unit unit) {
        backlog = new Backlog(Math.max(0, amount), unit);
    }

    public Reading read() {
        return new Reading(
                isUp, Optional.ofNullable(lastContact), Optional.ofNullable(problem), Optional.ofNullable(backlog));
    }
}
