package dev.lockstep.cli;

import static java.util.Objects.requireNonNull;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.Standing;
import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.control.ControlServer;
import dev.lockstep.core.internal.control.LocaleWatch;
import dev.lockstep.core.internal.input.Flows;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.flight.internal.GrpcServer;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.http.internal.JettyServer;
import dev.lockstep.spi.internal.source.DatabaseSource;
import dev.lockstep.spi.internal.source.Source;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.sql.internal.Flow;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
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
final class RunCommand implements Callable<Integer> {
    private static final long MIN_MEMORY_BYTES = 1 << 20;

    private final Console console;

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
            description = Sources.HELP + " A password comes from PGPASSWORD or ~/.pgpass.")
    @Nullable
    String sourceName;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description =
                    "A YAML file of options, each under its name without the dashes, and the flow under `flow`. The command line overrides it.")
    @Nullable
    Path configFile;

    @Option(names = "--until-idle", description = "End once all that was committed before the start is published.")
    boolean untilIdle;

    @Option(names = "--sink", paramLabel = "URL", description = Sinks.HELP)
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
    long memoryBytes = Commands.defaultMemory();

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

    RunCommand(Console console) {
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
        if (memoryBytes < MIN_MEMORY_BYTES) {
            throw ErrorCode.BAD_ARGUMENT.error("--memory must be at least 1m");
        }
        Flow flow = Flows.read(flowFile);
        limits.applyTo(Limits.DEFAULT);
        List<SinkConnector> sinks =
                sinkUrls.stream().map(url -> Sinks.of(url, options.kafka)).toList();
        AccessPolicy guards = access.read(http.areGiven() || flight.endpoint != null);
        Optional<FlightOptions.Wanted> flightServer = flight.read(guards);
        Settings settings = Settings.inline(memoryBytes, Clock.systemUTC(), console.notices());
        Standing standing;
        Set<String> views;
        try (JettyServer web = http.listen(guards, console);
                Source source = Sources.open(sourceName, options, console);
                LiveEngine engine = LiveEngine.open(store.folder, settings, Engine::openOrCreate);
                JettyServer.Serving unusedWeb = HttpOptions.serve(web, engine, source)) {
            standing = engine.call(Engine::standing);
            views = engine.call(core -> {
                Optional.ofNullable(readerGroup).ifPresent(core::shareWith);
                SourceAccess tables = SourceAccess.of(source.catalog());
                Set<String> concerned = core.lifecycle().run(flow, tables, replaces);
                if (tables.hasCatalog(Commit.DEFAULT_SOURCE)) {
                    core.lifecycle().shedColumns(Commit.DEFAULT_SOURCE, shedsColumns);
                }
                core.lifecycle().limit(limits.applyTo(core.lifecycle().limits()));
                return concerned;
            });
            try (RunningSinks running = new RunningSinks(engine, sinks, console);
                    GrpcServer unused = flightServer
                            .map(wanted -> wanted.start(engine, console))
                            .orElse(null)) {
                running.onFailure(source::stop);
                follow(source, engine);
                running.drain();
            }
        }
        // Only now, because an engine applies its limits once more as it closes, and that can fail a view.
        return report(standing, views);
    }

    private void follow(Source source, LiveEngine engine) {
        console.onStop(source::stop);
        console.onStop(engine::stop);
        engine.onBreakdown(source::stop);
        if (!untilIdle) {
            engine.keepTime();
        }
        engine.start();
        Supplier<SourceAccess> tables = () -> SourceAccess.of(source.catalog());
        try (ControlServer unused =
                        ControlServer.start(engine, tables, console::notice).orElse(null);
                LocaleWatch unusedWatch = source instanceof DatabaseSource
                        ? LocaleWatch.start(engine, tables, LocaleWatch.INTERVAL)
                        : null) {
            try {
                source.run(engine.ingest(), untilIdle);
            } catch (LockstepException e) {
                // All that came before a bad event is published, even by a view that is behind.
                if (e.code().errorClass() == ErrorClass.BAD_DATA) {
                    engine.await((core, isIdle) -> isIdle);
                }
                throw e;
            }
            engine.await((core, isIdle) -> isIdle);
        }
        engine.requireSound();
    }

    /** A failed view that the flow no longer names has been dealt with, and is no fault of this run. */
    private int report(Standing standing, Set<String> views) {
        for (LockstepException other : standing.failures(name -> !views.contains(name))) {
            console.notice("View " + other.facts().get(Fact.VIEW) + " has failed, and is not in this flow.");
        }
        List<LockstepException> failures = standing.failures(views::contains);
        failures.forEach(console::error);
        return failures.isEmpty() ? 0 : ErrorClass.BAD_DATA.exitStatus();
    }
}
