package dev.lockstep.core.internal.pipeline;

import dev.lockstep.core.internal.store.SourcePositions;
import dev.lockstep.core.internal.view.ViewContext;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.transaction.internal.FlowTransaction;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * Moves {@code now()} on while no transaction does. A tick is a version without rows, so a replay sees the same times.
 * It is logged only if a dry run shows that it would change a view.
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

    /** When the pause ends in real time, since a test's clock may jump once and then stand still. */
    private long dueNanos;

    public Ticks(ViewContext store, Views views, SourcePositions positions) {
        this.store = store;
        this.views = views;
        this.positions = positions;
    }

    /** Logs a tick if one is due and needed, and says whether it did. No source may be within a transaction. */
    public boolean logIfNeeded() {
        Instant now = store.settings().clock().instant();
        long start = System.nanoTime();
        Commit last = store.storage().lastCommit();
        if (last.version() != versionSeen) {
            // While versions keep coming, their commit times move now(), so that a backlog is not overtaken by the
            // clock.
            versionSeen = last.version();
            pause(now, start, INTERVAL);
        }
        if ((now.isBefore(due) && start - dueNanos < 0) || !now.isAfter(last.now())) {
            return false;
        }
        boolean isNeeded = views.stream().anyMatch(view -> view.wouldChangeAt(now, last.version()));
        Duration trial = Duration.ofNanos(System.nanoTime() - start);
        pause(now, start, Collections.max(List.of(INTERVAL, trial.multipliedBy(REST_PER_TRIAL))));
        if (isNeeded) {
            log(now);
            versionSeen++;
        }
        return isNeeded;
    }

    private void pause(Instant now, long nanos, Duration length) {
        due = now.plus(length);
        dueNanos = nanos + length.toNanos();
    }

    void log(Instant now) {
        Commit last = store.storage().lastCommit();
        try (FlowTransaction tick = store.storage().begin(last.version())) {
            tick.commitVersion(positions.current(last).tick(now));
        }
    }
}
