package dev.lockstep.cli.internal.read;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.cli.internal.common.Stores;
import dev.lockstep.core.query.QueryRequest;
import dev.lockstep.core.query.RowsRequest;
import dev.lockstep.core.query.ViewRows;
import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.output.print.RowPrinter;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "show",
        header = "Prints the rows of a revision, in the order of the view's ORDER BY or else of its key.",
        description = {"", "It only reads files, so it works while the engine runs.", ""})
public final class ShowCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(paramLabel = "VIEW", description = "The view's name.")
    String viewName = "";

    @Option(names = "--revision", paramLabel = "N", description = "The revision (default: the newest).")
    @Nullable
    Long revision;

    @Option(
            names = "--as-of",
            paramLabel = "TIME",
            description =
                    "The revision that was the newest when the source's clock said this, such as 2026-03-01T12:00:00Z. Without a zone it is UTC.")
    @Nullable
    String asOf;

    @Option(
            names = "--identity",
            paramLabel = "ID",
            description = "An identity from before a rebuild, which `status` lists.")
    @Nullable
    UUID identity;

    @Mixin
    RowFormatOptions format = new RowFormatOptions();

    @Mixin
    StoreOption store = new StoreOption();

    public ShowCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        if (revision != null && asOf != null) {
            throw ErrorCode.BAD_ARGUMENT.error("give either --revision or --as-of");
        }
        format.check();
        RowsRequest request = new RowsRequest(
                viewName,
                Optional.ofNullable(identity),
                revision == null ? OptionalLong.empty() : OptionalLong.of(revision),
                Optional.ofNullable(asOf).map(QueryRequest::parseTime));
        try (ViewRows rows = Stores.client(store, console).rows(request);
                RowPrinter printer = format.open(rows.columns(), console.out())) {
            for (Row row : rows) {
                printer.print(row);
            }
            printer.finish();
            rows.remarks().forEach(console::notice);
        }
        return 0;
    }
}
