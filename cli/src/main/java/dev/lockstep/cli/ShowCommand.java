package dev.lockstep.cli;

import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.internal.view.ShownRows;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.output.ArrowRows;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.format.internal.output.RowOutput;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.revisions.internal.PublishedView;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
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
final class ShowCommand implements Callable<Integer> {
    enum Format {
        TABLE,
        JSON,
        CSV,
        ARROW
    }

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

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), json, csv or arrow.")
    Format format = Format.TABLE;

    @Option(
            names = "--guard-formulas",
            description = "In CSV, put an apostrophe before text that a spreadsheet would run as a formula.")
    boolean guardsFormulas;

    @Mixin
    StoreOption store = new StoreOption();

    ShowCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        if (revision != null && asOf != null) {
            throw ErrorCode.BAD_ARGUMENT.error("give either --revision or --as-of");
        }
        if (guardsFormulas && format != Format.CSV) {
            throw ErrorCode.BAD_ARGUMENT.error("--guard-formulas is for --format csv");
        }
        PublishedView view = store.revisions().view(viewName);
        // Read before the head, so that a failure is reported only if the head is final.
        Optional<LockstepException> failure = revision == null ? view.failure() : Optional.empty();
        long shown = revision != null ? revision : asOf != null ? view.revisionAsOf(timeOf(asOf)) : view.lastRevision();
        ShownRows inOrder = new ShownRows(new StoreFolder(store.folder), view.descriptor());
        try (Changes rows = view.rows(shown, StoreOption.temporaryFolder());
                RowOutput output = open(view.descriptor().schema())) {
            inOrder.write(rows, StoreOption.temporaryFolder(), output);
            output.finish();
        }
        if (inOrder.lacksKeys()) {
            console.notice(
                    "The view's ORDER BY uses a value that is not among its columns, so that and later keys are left out.");
        }
        if (revision == null && shown == view.head().revision()) {
            failure.ifPresent(error ->
                    console.notice("This is the view's last good revision. It then failed with " + error.report()));
            if (failure.isEmpty() && view.listing().isPaused()) {
                console.notice("The view is paused at this revision.");
            }
        }
        return 0;
    }

    private static Instant timeOf(String text) {
        try {
            return Instant.EPOCH.plus((Long) TextForm.parse(Kind.TIMESTAMPTZ, text), ChronoUnit.MICROS);
        } catch (LockstepException e) {
            throw ErrorCode.BAD_ARGUMENT.error("--as-of takes a time such as 2026-03-01T12:00:00Z, not '" + text + "'");
        }
    }

    private RowOutput open(Schema schema) throws IOException {
        return switch (format) {
            case TABLE -> new TableRows(schema, console.out());
            case JSON -> new JsonLines(schema, console.out());
            case CSV -> new CsvRows(schema, guardsFormulas, console.out());
            case ARROW -> new ArrowRows(schema, console.out());
        };
    }
}
