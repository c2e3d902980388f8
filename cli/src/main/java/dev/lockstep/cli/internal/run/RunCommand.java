package dev.lockstep.cli.internal.run;

import static java.util.Objects.requireNonNull;

import dev.lockstep.access.Access;
import dev.lockstep.cli.internal.common.ByteSize;
import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.SourceArgument;
import dev.lockstep.cli.internal.common.SourceOptions;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.cli.internal.common.Stores;
import dev.lockstep.cli.internal.flow.SourceWait;
import dev.lockstep.cli.internal.lifecycle.ActivateCommand;
import dev.lockstep.core.EngineBuilder;
import dev.lockstep.core.FlowDefinition;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.flight.FlightSqlServer;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.http.HttpServer;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.sink.SinkConnector;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "run",
        header = "Activates a flow's new views, resumes its known ones, and follows the source.",
        description = {
            "",
            "The first run takes a snapshot, which is revision 0. Each source transaction then adds one revision to every view. Ctrl-C stops cleanly, and the next run goes on from there.",
            "",
            "  lockstep run flow.sql --source postgres://app@localhost:5432/shop",
            "  lockstep run flow.sql --source events.jsonl --until-idle",
            "  lockstep run --config lockstep.yaml",
            ""
        })
public final class RunCommand implements Callable<Integer> {
    private static final long MIN_MEMORY_BYTES = 1 << 20;

    private final Console console;

    /** Empty without {@code --config}. */
    public ConfigLines configLines = new ConfigLines();

    @Spec
    @Nullable
    CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "FLOW.sql",
            description = "CREATE MATERIALIZED VIEWs, and CREATE TABLEs if the source is a file.")
    @Nullable
    Path flowFile;

    @Option(
            names = "--source",
            paramLabel = "SOURCE",
            description = SourceArgument.HELP + " A password comes from PGPASSWORD or ~/.pgpass.")
    @Nullable
    String sourceName;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description =
                    "A YAML file of options, each under its name without the dashes, and the flow under `flow`. The command line overrides it.")
    @Nullable
    public Path configFile;

    @Option(names = "--until-idle", description = "End once all that was committed before the start is published.")
    boolean untilIdle;

    @Option(
            names = "--sink",
            paramLabel = "URL",
            description =
                    "Also send every view to kafka://host:port/topic-prefix, postgres://user@host:port/db or a plugin's sink. It can be given more than once.")
    List<String> sinkUrls = new ArrayList<>();

    @Mixin
    SourceOptions options = new SourceOptions();

    @Option(names = "--replace", description = ActivateCommand.REPLACE)
    boolean replaces;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description =
                    "Memory for hot state and pending writes; the rest goes to disk (default: 1g, or half the heap if that is less).")
    long memoryBytes = Stores.defaultMemory();

    @Option(
            names = "--reader-group",
            paramLabel = "GROUP",
            description =
                    "Let this group of users read the store's revisions, or none. The store remembers it (at first: none).")
    @Nullable
    String readerGroup;

    @Option(
            names = "--shed-columns",
            description =
                    "In a store of an earlier release, remove the database's columns that no view reads and the flow does not declare.")
    boolean shedsColumns;

    @Mixin
    LimitOptions limits = new LimitOptions();

    @Mixin
    FlightOptions flight = new FlightOptions();

    @Mixin
    HttpOptions http = new HttpOptions();

    @Mixin
    AccessOptions access = new AccessOptions();

    @Mixin
    StoreOption store = new StoreOption();

    public RunCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        if (flowFile == null || sourceName == null) {
            throw new ParameterException(
                    requireNonNull(spec).commandLine(),
                    "Missing " + (flowFile == null ? "FLOW.sql" : "--source")
                            + ", which the command line or the file of --config must give");
        }
        try {
            return follow(sourceName, FlowDefinition.read(flowFile));
        } catch (LockstepException e) {
            throw configLines.locate(e);
        }
    }

    private int follow(String source, FlowDefinition flow) {
        EngineBuilder builder = engineBuilder();
        ConnectorOptions forSource = options.read();
        ConnectorOptions forSinks = forSource.withProperties(Map.of());
        List<SinkConnector> sinks = sinkUrls.stream()
                .map(url -> configLines.connector("sink", forSinks, () -> SinkConnector.of(url, forSinks)))
                .toList();
        builder.follow(
                configLines.connector("source", forSource, () -> SourceArgument.connector(source, forSource, console)),
                flow);
        Access guards = access.read(http.areGiven() || flight.endpoint != null);

        // The servers are checked before the engine is built, so that a refused one leaves no store.
        FlowEngine engine;
        try (FlightSqlServer flightServer = flight.open(guards);
                HttpServer httpServer = http.open(guards, console)) {
            engine = untilIdle ? builder.build() : new SourceWait(store, console).build(builder);
            try (engine) {
                if (httpServer != null) {
                    httpServer.serve(engine);
                }
                sinks.forEach(engine::publishTo);
                if (flightServer != null) {
                    flightServer.serve(engine);
                    console.notice("Serving Flight SQL at " + flightServer.url());
                }
                run(engine);
            }
        }

        // Failures are read last, because an engine applies its limits once more as it closes, which can fail a view.
        List<LockstepException> failures = engine.failures();
        failures.forEach(console::error);
        return failures.isEmpty() ? 0 : ErrorClass.BAD_DATA.exitStatus();
    }

    private EngineBuilder engineBuilder() {
        if (memoryBytes < MIN_MEMORY_BYTES) {
            throw ErrorCode.BAD_ARGUMENT.error("--memory must be at least 1m");
        }

        EngineBuilder builder = Stores.engine(store.folder, console).memory(memoryBytes);
        limits.applyTo(builder);
        if (readerGroup != null) {
            builder.readerGroup(readerGroup);
        }
        if (shedsColumns) {
            builder.shedColumns();
        }
        if (replaces) {
            builder.replaceChangedViews();
        }
        return builder;
    }

    private void run(FlowEngine engine) {
        console.onStop(engine::stop);
        if (untilIdle) {
            engine.runUntilIdle();
        } else {
            engine.run();
        }
    }
}
