package dev.lockstep.cli;

import dev.lockstep.core.internal.query.When;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.internal.view.ShownRows;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.output.RowOutput;
import dev.lockstep.revisions.internal.PublishedView;
import java.io.IOException;
import java.util.Optional;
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
final class ShowCommand implements Callable<Integer> {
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

    ShowCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        if (revision != null && asOf != null) {
            throw ErrorCode.BAD_ARGUMENT.error("give either --revision or --as-of");
        }
        format.check();
        PublishedView view = open();
        // Read before the head, so that a failure is reported only if the head is final.
        Optional<LockstepException> failure = revision == null ? view.failure() : Optional.empty();
        long shown =
                revision != null ? revision : asOf != null ? view.revisionAsOf(When.timeOf(asOf)) : view.lastRevision();
        ShownRows inOrder = new ShownRows(new StoreFolder(store.folder), view.descriptor());
        try (Changes rows = view.rows(shown, StoreOption.temporaryFolder());
                RowOutput output = format.open(view.descriptor().schema(), console.out())) {
            inOrder.write(rows, StoreOption.temporaryFolder(), output);
            output.finish();
        }
        inOrder.shortfall().ifPresent(console::notice);
        if (revision == null && shown == view.head().revision()) {
            failure.ifPresent(error ->
                    console.notice("This is the view's last good revision. It then failed with " + error.report()));
            if (failure.isEmpty() && view.listing().isPaused()) {
                console.notice("The view is paused at this revision.");
            } else if (view.state() == ViewState.REPAIRING) {
                view.pendingRepair()
                        .ifPresent(repair -> console.notice(
                                "The view waits for a repair after this revision, because " + repair.cause() + "."));
            }
        }
        return 0;
    }

    private PublishedView open() {
        if (identity != null) {
            return store.revisions().view(viewName, identity);
        }
        return asOf == null
                ? store.revisions().view(viewName)
                : store.revisions().viewAsOf(viewName, When.timeOf(asOf));
    }
}
