package dev.lockstep.cli.internal.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.cli.internal.common.Stores;
import dev.lockstep.core.StoreClient;
import dev.lockstep.core.query.DeltaHandler;
import dev.lockstep.core.query.DeltasRequest;
import dev.lockstep.format.Columns;
import dev.lockstep.format.Manifest;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.internal.output.print.DeltaPrinter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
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
        name = "deltas",
        header = "Prints each revision's changes, then its commit.",
        description = {
            "",
            "It starts with the oldest revision left, whose rows come as insertions. It only reads files, so it works while the engine runs.",
            ""
        })
public final class DeltasCommand implements Callable<Integer> {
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

    public DeltasCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        StoreClient client = Stores.client(store, console);
        DeltasRequest request = new DeltasRequest(
                viewName,
                Optional.ofNullable(identity),
                after == null ? OptionalLong.empty() : OptionalLong.of(after),
                follow);
        try (Printing printing = new Printing(format, console.out()) {
            private boolean listensForStop;

            @Override
            public void changeColumns(Columns previous, Columns next) throws IOException {
                super.changeColumns(previous, next);
                if (format == Format.ARROW && DeltaPrinter.needsNewArrowStream(previous, next)) {
                    console.notice(
                            "The view's types change, so the output holds several Arrow streams, one after another. Read them all.");
                }
            }

            /** Until the first wait, Ctrl-C simply kills the command, which may be in the middle of a long revision. */
            @Override
            public void caughtUp() throws IOException {
                super.caughtUp();
                if (follow && !listensForStop) {
                    console.onStop(client::stop);
                    listensForStop = true;
                }
            }
        }) {
            client.deltas(request, printing);
        }
        return 0;
    }

    /** Prints a table of a view's first revision, and of the next ones that change it, up to {@code count} in all. */
    public static void printFirst(Path folder, String view, int count, OutputStream out) throws IOException {
        try (Printing printing = new Printing(Format.TABLE, out) {
            private int printed;
            private boolean hasChanges;

            @Override
            public void change(long revision, RowChange change) throws IOException {
                if (printed < count) {
                    super.change(revision, change);
                    hasChanges = true;
                }
            }

            @Override
            public void commit(Manifest manifest) throws IOException {
                if (hasChanges || printed == 0) {
                    super.commit(manifest);
                    printed++;
                    hasChanges = false;
                }
            }
        }) {
            StoreClient.at(folder).deltas(DeltasRequest.of(view), printing);
        }
    }

    /** Prints all that it is given. */
    private static class Printing implements DeltaHandler, AutoCloseable {
        private final Format format;
        private final OutputStream out;
        private @Nullable DeltaPrinter printer;

        Printing(Format format, OutputStream out) {
            this.format = format;
            this.out = out;
        }

        @Override
        public void start(Columns columns) throws IOException {
            printer = switch (format) {
                case TABLE -> DeltaPrinter.table(columns, out);
                case JSON -> DeltaPrinter.json(columns, out);
                case ARROW -> DeltaPrinter.arrow(columns, out);
            };
        }

        @Override
        public void changeColumns(Columns previous, Columns next) throws IOException {
            requireNonNull(printer).changeColumns(previous, next);
        }

        @Override
        public boolean comparesAsJson() {
            return format != Format.ARROW;
        }

        @Override
        public void change(long revision, RowChange change) throws IOException {
            requireNonNull(printer).print(revision, change);
        }

        @Override
        public void commit(Manifest manifest) throws IOException {
            requireNonNull(printer).commit(manifest);
        }

        @Override
        public void caughtUp() throws IOException {
            if (printer != null) {
                printer.flush();
            }
        }

        @Override
        public void finish() throws IOException {
            requireNonNull(printer).finish();
        }

        @Override
        public void close() {
            if (printer != null) {
                printer.close();
            }
        }
    }
}
