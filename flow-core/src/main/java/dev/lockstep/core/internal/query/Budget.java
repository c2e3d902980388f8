package dev.lockstep.core.internal.query;

import dev.lockstep.format.error.ErrorCode;
import java.time.Duration;

/**
 * What one query may take.
 *
 * @param rows of its result
 * @param bytes of its result, as rows are stored
 * @param memoryBytes for its working state
 * @param spillBytes for the working state that does not fit there, on disk
 * @param time to compute its result
 */
public record Budget(long rows, long bytes, long memoryBytes, long spillBytes, Duration time) {
    public static final Budget DEFAULT = new Budget(1_000_000, 256 << 20, 64 << 20, 2L << 30, Duration.ofMinutes(1));

    private static final long MIN_MEMORY_BYTES = 1 << 20;

    public Budget {
        if (rows <= 0 || bytes <= 0 || spillBytes <= 0 || time.isZero() || time.isNegative()) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "--query-rows, --query-bytes, --query-spill and --query-time must be above zero");
        } else if (memoryBytes < MIN_MEMORY_BYTES) {
            throw ErrorCode.BAD_ARGUMENT.error("--query-memory must be at least 1m");
        }
    }
}
