package dev.lockstep.cli;

import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.output.ArrowDeltas;
import dev.lockstep.format.internal.output.DeltaOutput;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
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
        name = "deltas",
        header = "Prints each revision's changes, then its commit.",
        description = {
            "",
            "It starts with the oldest revision left, whose rows come as insertions. It only reads files, so it works while the engine runs.",
            ""
        })
final class DeltasCommand implements Callable<Integer> {
    enum Format {
        TABLE,
        JSON,
        ARROW
    }

    private final Console console;

    @Parameters(paramLabel = "VIEW", description = "The view's name.")
    String viewName = "";

    @Option(names = "--after", paramLabel = "N", description = "Start after this revision.")
    @Nullable
    Long after;

    @Option(
            names = "--identity",
            paramLabel = "ID",
            description =
                    "The identity in a commit line, which may be one from before a rebuild. With --after or --follow, the end of such a one is VIEW_RESET.")
    @Nullable
    UUID identity;

    @Option(
            names = "--follow",
            description = "Go on printing revisions as they come, and wait for a view that is not there yet.")
    boolean follow;

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), json or arrow.")
    Format format = Format.TABLE;

    @Mixin
    StoreOption store = new StoreOption();

    DeltasCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Poller poller = new Poller(console);
        if (follow && !awaitView(poller)) {
            return 0;
        }
        PublishedView view = identity == null
                ? store.revisions().view(viewName)
                : store.revisions().view(viewName, identity);
        boolean isFormer = view.listing().role() == Listing.Role.FORMER;
        if (identity == null && after != null && view.listing().rebuilt()) {
            console.notice(
                    "The view has been rebuilt, and numbers its revisions anew. Pass --identity to be sure that --after counts in this history.");
        }
        try (DeltaReader deltas = after == null ? view.deltas(StoreOption.temporaryFolder()) : view.deltasAfter(after);
                DeltaOutput output = open(view.descriptor().schema())) {
            Optional<LockstepException> failure;
            do {
                if (!store.revisions().exists()) {
                    throw ErrorCode.STORE_MISSING.error("the store is gone").with(Fact.FILE, store.folder);
                }
                failure = view.failure();
                long newest = view.lastRevision();
                while (deltas.revision() < newest && !poller.isStopped() && deltas.nextRevision()) {
                    copyRevision(deltas, output);
                    poller.sawChange();
                }
                output.flush();
            } while (follow && !isFormer && failure.isEmpty() && poller.pause());
            output.finish();
            if (follow || after != null) {
                // A program that goes on from its position must learn that this history has ended.
                view.requireNotFormer();
            }
            if (follow && failure.isPresent()) {
                throw failure.get();
            }
            failure.ifPresent(error ->
                    console.notice("That was the view's last good revision. It then failed with " + error.report()));
        }
        return 0;
    }

    static void copyRevision(DeltaReader deltas, DeltaOutput output) throws IOException {
        for (Change change = deltas.next(); change != null; change = deltas.next()) {
            for (long copy = 0; copy < change.copies(); copy++) {
                output.change(deltas.revision(), change.before(), change.after());
            }
        }
        output.commit(deltas.manifest());
    }

    private boolean awaitView(Poller poller) throws InterruptedException {
        if (!isReady()) {
            console.notice("Waiting for view " + viewName + " in " + store.folder);
        }
        while (!isReady()) {
            if (!poller.pause()) {
                return false;
            }
        }
        return true;
    }

    private boolean isReady() {
        RevisionStore revisions = store.revisions();
        return revisions.exists()
                && revisions
                        .find(viewName)
                        .filter(view -> view.head().exists()
                                || view.state() == ViewState.FAILED
                                || view.state() == ViewState.RETIRED)
                        .isPresent();
    }

    private DeltaOutput open(Schema schema) throws IOException {
        return switch (format) {
            case TABLE -> new TableDeltas(schema, console.out());
            case JSON -> new JsonLines(schema, console.out());
            case ARROW -> new ArrowDeltas(schema, console.out());
        };
    }
}
