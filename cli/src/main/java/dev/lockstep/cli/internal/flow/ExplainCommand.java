package dev.lockstep.cli.internal.flow;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.SourceArgument;
import dev.lockstep.cli.internal.common.SourceOptions;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.core.FlowDefinition;
import dev.lockstep.core.ViewPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        header = "Prints each view's columns, key and plan, with the state that each operator keeps.",
        description = {"", "It changes nothing, in the source or in a store.", ""})
public final class ExplainCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(paramLabel = "FLOW.sql", description = "The flow.")
    Path flowFile = Path.of("");

    @Option(
            names = "--source",
            paramLabel = "SOURCE",
            description = "The database that defines the tables, if the flow does not.")
    @Nullable
    String sourceName;

    @Option(names = "--flink", description = "Also say how a Flink cluster would spread each view, or why it cannot.")
    boolean onFlink;

    @Mixin
    SourceOptions options = new SourceOptions();

    @Mixin
    StoreOption store = new StoreOption();

    public ExplainCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        FlowDefinition flow = FlowDefinition.read(flowFile);
        List<ViewPlan> plans = sourceName == null
                ? flow.explain()
                : flow.explain(SourceArgument.connector(sourceName, options, console), console.notices());
        StringJoiner text = new StringJoiner("\n");
        for (ViewPlan plan : plans) {
            text.add("view " + plan.view() + "\n" + (plan.text() + (onFlink ? plan.flinkStages() : "")).indent(2));
        }
        console.print(text.toString());
        return 0;
    }
}
