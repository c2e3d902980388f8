package dev.lockstep.cli.internal.flow;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.SourceArgument;
import dev.lockstep.cli.internal.common.SourceOptions;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.core.FlowDefinition;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.Finding;
import dev.lockstep.spi.source.SourceConnector;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "doctor",
        header = "Checks a flow and its source, and prints each finding with the statement that mends it.",
        description = {
            "",
            "It changes nothing, in the source or in a store. An error would stop `run`, and makes the status 2. A warning would not.",
            ""
        })
public final class DoctorCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(paramLabel = "FLOW.sql", description = "The flow.")
    Path flowFile = Path.of("");

    @Option(
            names = "--source",
            paramLabel = "SOURCE",
            description = "The database to check. Without one, only the flow is checked.")
    @Nullable
    String sourceName;

    @Mixin
    SourceOptions options = new SourceOptions();

    @Mixin
    StoreOption store = new StoreOption();

    public DoctorCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        FlowDefinition flow = FlowDefinition.read(flowFile);
        List<Finding> findings;
        if (sourceName == null) {
            findings = flow.check();
        } else {
            SourceConnector source = SourceArgument.connector(sourceName, options, console);
            findings = flow.check(source, console.notices());
            if (findings.stream().noneMatch(Finding::blocks)) {
                FlowDefinition.optionalScripts(source, console.notices())
                        .forEach(script -> (script + "\n\n").lines().forEach(console::result));
            }
        }
        findings.forEach(finding -> (finding.report() + "\n\n").lines().forEach(console::result));
        long errors = findings.stream().filter(Finding::blocks).count();
        console.result(count(errors, "error") + ", " + count(findings.size() - errors, "warning"));
        return errors == 0 ? 0 : ErrorClass.REFUSED.exitStatus();
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
