package dev.lockstep.cli;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.control.Request;
import dev.lockstep.core.internal.input.Flows;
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
            Commands.WHERE,
            ""
        })
final class ActivateCommand implements Callable<Integer> {
    static final String REPLACE = "Rebuild a view whose SQL has changed, which is otherwise refused.";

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

    ActivateCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        String text = Flows.text(flowFile);
        Flows.parse(text, flowFile);
        return Commands.send(
                Request.activate(text, flowFile.toString(), replaces),
                sourceName,
                options,
                Engine::openOrCreate,
                store,
                console);
    }
}
