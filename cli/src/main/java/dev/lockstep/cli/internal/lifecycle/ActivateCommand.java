package dev.lockstep.cli.internal.lifecycle;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.SourceOptions;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.cli.internal.common.Stores;
import dev.lockstep.core.FlowDefinition;
import dev.lockstep.core.StoreClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "activate",
        header = "Starts a flow's new views, and waits until they have caught up.",
        description = {
            "",
            "A new view is computed from the stored tables, while the others go on. A table that the store lacks is copied from the source.",
            Stores.WHERE,
            ""
        })
public final class ActivateCommand implements Callable<Integer> {
    public static final String REPLACE = "Rebuild a view whose SQL has changed, which is otherwise refused.";

    private final Console console;

    @Parameters(paramLabel = "FLOW.sql", description = "The flow. Views that it leaves out go on.")
    Path flowFile = Path.of("");

    @Option(
            names = "--source",
            paramLabel = "SOURCE",
            description = "Where to copy tables from, if no engine is running.")
    @Nullable
    String sourceName;

    @Mixin
    SourceOptions options = new SourceOptions();

    @Option(names = "--replace", description = REPLACE)
    boolean replaces;

    @Mixin
    StoreOption store = new StoreOption();

    public ActivateCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        FlowDefinition flow = FlowDefinition.read(flowFile);
        StoreClient client = Stores.withSource(Stores.stoppableClient(store, console), sourceName, options, console);
        return Stores.report(replaces ? client.replace(flow) : client.activate(flow), console);
    }
}
