package dev.lockstep.core.query;

import dev.lockstep.format.error.ErrorCode;
import java.time.Duration;

/**
 * What one query may take. A query that needs more fails with QUERY_TOO_LARGE or QUERY_TIMED_OUT, and gives no rows. The
 * errors name each limit by the command's option for it, such as {@code --query-rows}.
 *
 * <pre>{@code
 * QueryBudget quick = QueryBudget.DEFAULT.withRows(100).withTime(Duration.ofSeconds(2));
 * }</pre>
 *
 * @param rows of its result
 * @param bytes of its result, as rows are stored
 * @param memoryBytes for its working state
 * @param spillBytes for the working state that does not fit there, on disk
 * @param time to compute its result
 */
public record QueryBudget(long rows, long bytes, long memoryBytes, long spillBytes, Duration time) {
    /** A million rows, 256 MB of result, 64 MB of memory, 2 GB of disk and one minute. */
    public static final QueryBudget DEFAULT =
            new QueryBudget(1_000_000, 256 << 20, 64 << 20, 2L << 30, Duration.ofMinutes(1));

    private static final long MIN_MEMORY_BYTES = 1 << 20;

    public QueryBudget {
        if (rows <= 0 || bytes <= 0 || spillBytes <= 0 || time.isZero() || time.isNegative()) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "--query-rows, --query-bytes, --query-spill and --query-time must be above zero");
        } else if (memoryBytes < MIN_MEMORY_BYTES) {
            throw ErrorCode.BAD_ARGUMENT.error("--query-memory must be at least 1m");
        }
    }

    /** This budget with another limit on the result's rows. */
    public QueryBudget withRows(long limit) {
        return new QueryBudget(limit, bytes, memoryBytes, spillBytes, time);
    }

    /** This budget with another limit on the time. */
    public QueryBudget withTime(Duration limit) {
        return new QueryBudget(rows, bytes, memoryBytes, spillBytes, limit);
    }
}
