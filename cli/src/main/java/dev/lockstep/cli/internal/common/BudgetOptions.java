package dev.lockstep.cli.internal.common;

import dev.lockstep.core.query.QueryBudget;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The options that bound one query. */
public final class BudgetOptions {
    @Option(
            names = "--query-rows",
            paramLabel = "N",
            description = "The most rows of a query's result (default: 1000000).")
    public long rows = QueryBudget.DEFAULT.rows();

    @Option(
            names = "--query-bytes",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "The largest result (default: 256m).")
    public long bytes = QueryBudget.DEFAULT.bytes();

    @Option(
            names = "--query-memory",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "Memory for a query's working state (default: 64m).")
    public long memoryBytes = QueryBudget.DEFAULT.memoryBytes();

    @Option(
            names = "--query-spill",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "Disk for the working state beyond that (default: 2g).")
    public long spillBytes = QueryBudget.DEFAULT.spillBytes();

    @Option(
            names = "--query-time",
            paramLabel = "TIME",
            converter = TimeSpan.class,
            description = "How long a query may compute (default: 1min).")
    public Duration time = QueryBudget.DEFAULT.time();

    public QueryBudget read() {
        return new QueryBudget(rows, bytes, memoryBytes, spillBytes, time);
    }
}
