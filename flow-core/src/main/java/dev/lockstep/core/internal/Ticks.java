package dev.lockstep.core.internal;

import dev.lockstep.core.internal.store.SourcePositions;
import dev.lockstep.core.internal.view.Surroundings;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.transaction.internal.FlowTransaction;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * Moves {@code now()} on while no transaction does. A tick is a version without rows, so a replay sees the same times. It is
 * logged only if a trial shows that it changes a view.
 */
final class Ticks {
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    /** Trials take at most about one part in so many of the engine's time. */
    private static final int REST_PER_TRIAL = 10;

    private final Surroundings engine;
    private final Views views;
    private final SourcePositions positions;
    private long versionSeen = -1;
    private Instant due = Instant.MIN;

    Ticks(Surroundings engine, Views views, SourcePositions positions) {
        this.engine = engine;
        this.views = views;
        this.positions = positions;
    }

    /** Logs a tick if one is due and needed, and says whether it did. No source may be within a transaction. */
    boolean logIfNeeded() {
        Clock clock = engine.settings().clock();
        Instant now = clock.instant();
        Commit last = engine.storage().lastCommit();
        if (last.version() != versionSeen) {
            // A source that is working through a backlog keeps its own time.
            versionSeen = last.version();
            due = now.plus(INTERVAL);
        }
        if (now.isBefore(due) || !now.isAfter(last.now())) {
            return false;
        }
        boolean isNeeded = views.stream().anyMatch(view -> view.wouldChangeAt(now, last.version()));
        due = now.plus(Collections.max(
                List.of(INTERVAL, Duration.between(now, clock.instant()).multipliedBy(REST_PER_TRIAL))));
        if (isNeeded) {
            log(now);
            versionSeen++;
        }
        return isNeeded;
    }

    void log(Instant now) {
        Commit last = engine.storage().lastCommit();
        try (FlowTransaction tick = engine.storage().begin(last.version())) {
            tick.commitVersion(positions.current(last).tick(now));
        }
    }
}
