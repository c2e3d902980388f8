package dev.lockstep.cli.internal.read;

import dev.lockstep.cli.internal.common.BudgetOptions;
import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.cli.internal.common.Stores;
import dev.lockstep.core.query.QueryRequest;
import dev.lockstep.core.query.QueryResult;
import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.output.print.RowPrinter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "query",
        header = "Runs a SELECT once, over views and stored tables at one version.",
        description = {
            "",
            "It works while the engine runs, and says on standard error which version it read. It prints the whole result, or nothing.",
            "",
            "  lockstep query 'SELECT * FROM revenue ORDER BY total DESC LIMIT 10'",
            "  lockstep query 'SELECT * FROM orders WHERE id = $1' --param 42",
            ""
        })
public final class QueryCommand implements Callable<Integer> {
    private final Console console;
    private volatile boolean isStopped;

    @Parameters(paramLabel = "SQL", description = "One query, in the SQL that views have.")
    String sql = "";

    @Option(names = "--param", paramLabel = "VALUE", description = "The value of the next parameter, which is ? or $1.")
    List<String> arguments = new ArrayList<>();

    @Option(
            names = "--at-version",
            paramLabel = "N",
            description = "The version (default: the newest that all of its views and tables have).")
    @Nullable
    Long version;

    @Option(
            names = "--as-of",
            paramLabel = "TIME",
            description =
                    "The version that was the newest when the source's clock said this. Without a zone it is UTC.")
    @Nullable
    String asOf;

    @Mixin
    RowFormatOptions format = new RowFormatOptions();

    @Mixin
    BudgetOptions budget = new BudgetOptions();

    @Mixin
    StoreOption store = new StoreOption();

    public QueryCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        format.check();
        // Listening lets a query that is stopped remove what it has spilled.
        console.onStop(() -> isStopped = true);
        QueryRequest request = new QueryRequest(
                sql,
                new ArrayList<>(arguments),
                version == null ? OptionalLong.empty() : OptionalLong.of(version),
                Optional.ofNullable(asOf).map(QueryRequest::parseTime),
                budget.read());
        try (QueryResult result = Stores.stoppableClient(store, console).query(request)) {
            console.notice("At version " + result.version()
                    + result.heldBackBy()
                            .map(view -> ", where " + view + " is paused")
                            .orElse("")
                    + ": " + rows(result.rowCount()) + ", from " + rows(result.rowsRead()) + " read.");
            print(result);
        }
        return 0;
    }

    private void print(QueryResult result) throws IOException {
        try (RowPrinter printer = format.open(result.columns(), console.out())) {
            for (Row row : result) {
                if (isStopped) {
                    throw ErrorCode.QUERY_CANCELLED.error("the query was stopped");
                }
                printer.print(row);
            }
            printer.finish();
        }
    }

    private static String rows(long count) {
        return count + (count == 1 ? " row" : " rows");
    }
}
