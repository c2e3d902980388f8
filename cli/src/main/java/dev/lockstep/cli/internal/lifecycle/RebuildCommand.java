package dev.lockstep.cli.internal.lifecycle;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.SourceOptions;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.cli.internal.common.Stores;
import dev.lockstep.core.RebuildFrom;
import dev.lockstep.core.StoreClient;
import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rebuild",
        header = "Computes a view anew beside the old one, and gives it the name once it has caught up.",
        description = {
            "",
            "The new view has a new identity and starts at revision 0. The views that read it are rebuilt with it.",
            Stores.WHERE,
            ""
        })
public final class RebuildCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(arity = "0..1", paramLabel = "VIEW", description = "The view's name.")
    @Nullable
    String view;

    @Option(
            names = "--all",
            description =
                    "Rebuild every view. With --source on a stopped store, start over from that source, as after a lost slot.")
    boolean all;

    @Option(
            names = "--source",
            paramLabel = "SOURCE",
            description = "Copy the view's tables again, as the source has them now.")
    @Nullable
    String sourceName;

    @Mixin
    SourceOptions options = new SourceOptions();

    @Mixin
    StoreOption store = new StoreOption();

    public RebuildCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        if (all == (view != null)) {
            throw ErrorCode.BAD_ARGUMENT.error("give either a view or --all");
        }
        RebuildFrom from = sourceName == null ? RebuildFrom.STORED_TABLES : RebuildFrom.SOURCE;
        StoreClient client = Stores.withSource(Stores.stoppableClient(store, console), sourceName, options, console);
        return Stores.report(view == null ? client.rebuildAll(from) : client.rebuild(view, from), console);
    }
}
