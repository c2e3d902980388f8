package dev.lockstep.core.internal.store;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Tells the user, every few seconds, how far a long task has got. */
public final class Progress {
    private static final Duration INTERVAL = Duration.ofSeconds(3);

    private final String task;
    private final Settings settings;
    private @Nullable Instant due;

    public Progress(String task, Settings settings) {
        this.task = task;
        this.settings = settings;
    }

    /** The first call only starts the clock, so a short task says nothing. */
    public void report(long count, String what) {
        Instant now = settings.clock().instant();
        if (due != null && now.isAfter(due)) {
            settings.notices().accept(String.format(Locale.ROOT, "%s: %,d %s", task, count, what));
        }
        if (due == null || now.isAfter(due)) {
            due = now.plus(INTERVAL);
        }
    }

    public void restart() {
        due = null;
    }

    public void finish(long rows) {
        settings.notices()
                .accept(String.format(Locale.ROOT, "%s: done, %,d %s", task, rows, rows == 1 ? "row" : "rows"));
    }
}
