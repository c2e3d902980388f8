package dev.lockstep.core.internal;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Tells the user, every few seconds, how many rows a long task has got through. */
final class Progress {
    private static final Duration INTERVAL = Duration.ofSeconds(3);
    private static final int ROWS_BETWEEN_LOOKS = 1024;

    private final String task;
    private final Settings settings;
    private Instant due = Instant.MAX;
    private long rows;

    Progress(String task, Settings settings) {
        this.task = task;
        this.settings = settings;
    }

    void countRow() {
        if (++rows % ROWS_BETWEEN_LOOKS != 0) {
            return;
        }
        Instant now = settings.clock().instant();
        if (rows == ROWS_BETWEEN_LOOKS) {
            due = now.plus(INTERVAL);
        } else if (now.isAfter(due)) {
            settings.notices().accept(String.format(Locale.ROOT, "%s: %,d rows so far", task, rows));
            due = now.plus(INTERVAL);
        }
    }

    /** The same changes, counted as they are read. */
    Changes counting(Changes changes) {
        return new Changes() {
            @Override
            public @Nullable Change next() {
                countRow();
                return changes.next();
            }

            @Override
            public void close() {
                changes.close();
            }
        };
    }

    void restart() {
        rows = 0;
    }

    void finish() {
        settings.notices()
                .accept(String.format(Locale.ROOT, "%s: done, %,d %s", task, rows, rows == 1 ? "row" : "rows"));
    }
}
