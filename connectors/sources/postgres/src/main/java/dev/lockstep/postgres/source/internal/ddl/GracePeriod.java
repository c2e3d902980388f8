package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import java.time.Duration;

/** How long a table, or a column that a view reads, may be gone between two steps of a migration before the view fails. */
public final class GracePeriod {
    private static final Duration RUNNING = Duration.ofSeconds(5);

    /** A run that ends by itself has a caller who waits for it. */
    private static final Duration UNTIL_IDLE = Duration.ofMillis(500);

    private GracePeriod() {}

    public static Deadline start(FollowContext context) {
        return Deadline.after(context.untilIdle() ? UNTIL_IDLE : RUNNING);
    }
}
