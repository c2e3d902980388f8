package dev.lockstep.cli;

import dev.lockstep.core.internal.control.Snapshots;
import dev.lockstep.core.internal.query.Budget;
import dev.lockstep.core.internal.query.PinnedQuery;
import dev.lockstep.core.internal.query.PlannedQuery;
import dev.lockstep.core.internal.query.QueryErrors;
import dev.lockstep.core.internal.query.QueryResult;
import dev.lockstep.core.internal.query.Shelf;
import dev.lockstep.core.internal.query.Snapshot;
import dev.lockstep.core.internal.query.When;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.output.RowOutput;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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
final class QueryCommand implements Callable<Integer> {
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

    QueryCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        format.check();
        // Listening lets a query that is stopped remove what it has spilled.
        console.onStop(() -> isStopped = true);
        try (QueryResult result = compute(When.of(version, asOf), budget.read());
                RowOutput output = format.open(schemaOf(result), console.out())) {
            for (byte[] row = result.next(); row != null; row = result.next()) {
                requireWanted();
                output.row(row);
            }
            output.finish();
            return 0;
        } catch (LockstepException e) {
            if (e.code().errorClass() == ErrorClass.BUG) {
                throw e;
            }
            console.notice("error " + QueryErrors.report(e));
            return e.code().errorClass().exitStatus();
        }
    }

    /** A JSON reader keeps one member of a name, so a second {@code id} becomes {@code id_2}. */
    private Schema schemaOf(QueryResult result) {
        Schema schema = result.schema();
        if (format.format != RowFormatOptions.Format.JSON) {
            return schema;
        }
        Set<String> taken = new HashSet<>(schema.names());
        Set<String> seen = new HashSet<>();
        List<Column> columns = new ArrayList<>();
        for (Column column : schema.columns()) {
            String name = column.name();
            if (!seen.add(name)) {
                for (int number = 2; !taken.add(name); number++) {
                    name = column.name() + "_" + number;
                }
            }
            columns.add(new Column(name, column.type(), column.nullable()));
        }
        return new Schema(columns, schema.key());
    }

    /** The snapshot ends here, so a slow reader of the output holds nothing in the store. */
    private QueryResult compute(When when, Budget limits) {
        try (Snapshot views = Snapshots.ofViews(store.folder)) {
            PlannedQuery query = plan(views);
            if (!query.namesTables()) {
                return run(new PinnedQuery(query, views, when), limits);
            }
        }
        try (Snapshot all = Snapshots.withTables(store.folder, Commands.defaultMemory(), console::notice)) {
            return run(new PinnedQuery(plan(all), all, when), limits);
        }
    }

    private PlannedQuery plan(Snapshot snapshot) {
        return PlannedQuery.of(sql, arguments, Shelf.of(snapshot.catalog()));
    }

    private QueryResult run(PinnedQuery query, Budget limits) {
        QueryResult result = query.run(limits, StoreOption.temporaryFolder(), this::requireWanted);
        console.notice("At version " + query.version()
                + query.heldBackBy()
                        .map(view -> ", where " + view + " is paused")
                        .orElse("")
                + ": " + rows(result.rowCount()) + ", from " + rows(result.rowsRead()) + " read.");
        return result;
    }

    private static String rows(long count) {
        return count + (count == 1 ? " row" : " rows");
    }

    private void requireWanted() {
        if (isStopped) {
            throw ErrorCode.QUERY_CANCELLED.error("the query was stopped");
        }
    }
}
