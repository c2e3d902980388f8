package dev.lockstep.core.internal.pipeline;

import dev.lockstep.core.internal.store.SourcePositions;
import dev.lockstep.core.internal.view.ViewContext;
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
public final class Ticks {
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    /** The pause after a trial, as a multiple of its duration, which bounds the share of time that trials take. */
    private static final int REST_PER_TRIAL = 10;

    private final ViewContext store;
    private final Views views;
    private final SourcePositions positions;
    private long versionSeen = -1;
    private Instant due = Instant.MIN;

    public Ticks(ViewContext store, Views views, SourcePositions positions) {
        this.store = store;
        this.views = views;
        this.positions = positions;
    }

    /** Logs a tick if one is due and needed, and says whether it did. No source may be within a transaction. */
    public boolean logIfNeeded() {
        Clock clock = store.settings().clock();
        Instant now = clock.instant();
        Commit last = store.storage().lastCommit();
        if (last.version() != versionSeen) {
            // While versions keep coming, their commit times move now(), so that a backlog is not overtaken by the
            // clock.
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
        Commit last = store.storage().lastCommit();
        try (FlowTransaction tick = store.storage().begin(last.version())) {
            tick.commitVersion(positions.current(last).tick(now));
        }
    }
}
