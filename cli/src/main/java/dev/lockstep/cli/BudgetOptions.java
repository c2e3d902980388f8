package dev.lockstep.cli;

import dev.lockstep.core.query.QueryBudget;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The options that bound one query. */
final class BudgetOptions {
    @Option(
            names = "--query-rows",
            paramLabel = "N",
            description = "The most rows of a query's result (default: 1000000).")
    long rows = QueryBudget.DEFAULT.rows();

    @Option(
            names = "--query-bytes",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "The largest result (default: 256m).")
    long bytes = QueryBudget.DEFAULT.bytes();

    @Option(
            names = "--query-memory",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "Memory for a query's working state (default: 64m).")
    long memoryBytes = QueryBudget.DEFAULT.memoryBytes();

    @Option(
            names = "--query-spill",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "Disk for the working state beyond that (default: 2g).")
    long spillBytes = QueryBudget.DEFAULT.spillBytes();

    @Option(
            names = "--query-time",
            paramLabel = "TIME",
            converter = TimeSpan.class,
            description = "How long a query may compute (default: 1min).")
    Duration time = QueryBudget.DEFAULT.time();

    QueryBudget read() {
        return new QueryBudget(rows, bytes, memoryBytes, spillBytes, time);
    }
}
