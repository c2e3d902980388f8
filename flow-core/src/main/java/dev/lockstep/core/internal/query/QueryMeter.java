package dev.lockstep.core.internal.query;

import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.expressions.internal.ValueByteLimit;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds a running query to its budget. Once it has stopped the query, every later check fails too. */
final class QueryMeter {
    private static final long NANOS_BETWEEN_SPILL_CHECKS = Duration.ofMillis(20).toNanos();

    /** The least memory for computed values, whatever the budget. One batch of ordinary rows alone can take a megabyte. */
    private static final long MIN_ALLOWANCE_BYTES = 16 << 20;

    private final QueryBudget budget;
    private final Path folder;
    private final Runnable cancellationCheck;
    private final ValueByteLimit values;
    private final long start = System.nanoTime();
    private long spillCheckedAt = start;
    private long rowsRead;
    private @Nullable RuntimeException stop;

    /**
     * @param folder holds all that the query spills
     * @param cancellationCheck throws if the query's caller wants it ended
     */
    QueryMeter(QueryBudget budget, Path folder, Runnable cancellationCheck) {
        this.budget = budget;
        this.folder = folder;
        this.cancellationCheck = cancellationCheck;
        this.values =
                allowance("the values that the query computes for one batch of rows do not fit --query-memory", budget);
    }

    /** Bounds the memory of constant folding, which happens before any budget is known. */
    static <T> T planning(Supplier<T> plan) {
        return allowance("the query's constants are too large", QueryBudget.DEFAULT)
                .during(plan);
    }

    private static ValueByteLimit allowance(String message, QueryBudget budget) {
        long limit = Math.max(budget.memoryBytes(), MIN_ALLOWANCE_BYTES);
        return new ValueByteLimit(limit, need -> tooLarge(message, limit + " bytes", "at least " + need + " bytes"));
    }

    <T> T computing(Supplier<T> step) {
        return values.during(step);
    }

    void countRow() {
        rowsRead++;
    }

    long rowsRead() {
        return rowsRead;
    }

    /** Checks the time and for cancellation, and now and then the spilled bytes. It is cheap enough for each batch. */
    void check() {
        check(false);
    }

    /** Checks every limit at the end, since a short query may never have had its spilled bytes measured. */
    void checkAll() {
        check(true);
    }

    private void check(boolean isLast) {
        if (stop != null) {
            throw stop;
        }
        values.renew();
        try {
            cancellationCheck.run();
            long now = System.nanoTime();
            requireTime(Duration.ofNanos(now - start));
            if (isLast || now - spillCheckedAt > NANOS_BETWEEN_SPILL_CHECKS) {
                requireRoom(bytesIn(folder));
                spillCheckedAt = now;
            }
        } catch (RuntimeException e) {
            stop = e;
            throw e;
        }
    }

    private void requireTime(Duration taken) {
        if (taken.compareTo(budget.time()) > 0) {
            throw ErrorCode.QUERY_TIMED_OUT
                    .error("the query was stopped after reading " + rowsRead + " rows")
                    .with(Fact.LIMIT, budget.time().toMillis() + " ms")
                    .with(Fact.NEED, "more than " + taken.toMillis() + " ms");
        }
    }

    private void requireRoom(long spilled) {
        if (spilled > budget.spillBytes()) {
            String memory = budget.memoryBytes() + " bytes of memory and ";
            throw tooLarge(
                    "the query's working state fits neither --query-memory nor --query-spill",
                    memory + budget.spillBytes() + " on disk",
                    memory + "at least " + spilled + " on disk");
        }
    }

    private static long bytesIn(Path path) {
        return Files.isDirectory(path)
                ? Disk.list(path).stream().mapToLong(QueryMeter::bytesIn).sum()
                : Disk.size(path);
    }

    void requireRows(long rows) {
        if (rows > budget.rows()) {
            throw tooLarge("the result has more rows than --query-rows", budget.rows() + " rows", rows + " rows");
        }
    }

    void requireBytes(long bytes) {
        if (bytes > budget.bytes()) {
            throw tooLarge("the result is larger than --query-bytes", budget.bytes() + " bytes", bytes + " bytes");
        }
    }

    private static LockstepException tooLarge(String message, String limit, String need) {
        return ErrorCode.QUERY_TOO_LARGE.error(message).with(Fact.LIMIT, limit).with(Fact.NEED, need);
    }
}
