package dev.lockstep.cli;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.Settings;
import dev.lockstep.format.internal.error.ErrorClass;
import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.source.Source;
import dev.lockstep.sql.internal.Flow;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        header = "Activates a flow's new views, resumes its known ones, and follows the source.",
        description = {
            "",
            "The first run takes a snapshot, which is revision 0. Each source transaction then adds one revision to every view. Ctrl-C stops cleanly, and the next run goes on from there.",
            "",
            "  lockstep run flow.sql --source postgres://app@localhost:5432/shop",
            "  lockstep run flow.sql --source events.jsonl --until-idle",
            ""
        })
final class RunCommand implements Callable<Integer> {
    private static final long MIN_MEMORY_BYTES = 1 << 20;
    private static final long DEFAULT_MEMORY_BYTES = 1 << 30;

    private final Console console;

    @Parameters(
            paramLabel = "FLOW.sql",
            description = "CREATE MATERIALIZED VIEWs, and CREATE TABLEs if the source is a file.")
    Path flowFile = Path.of("");

    @Option(
            names = "--source",
            required = true,
            paramLabel = "SOURCE",
            description = Sources.HELP + " A password comes from PGPASSWORD or ~/.pgpass.")
    String sourceName = "";

    @Option(names = "--until-idle", description = "End once all that was committed before the start is published.")
    boolean untilIdle;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description =
                    "Memory for hot state and pending writes; the rest goes to disk (default: 1g, or half the heap if that is less).")
    long memoryBytes = Math.min(DEFAULT_MEMORY_BYTES, Runtime.getRuntime().maxMemory() / 2);

    @Mixin
    StoreOption store = new StoreOption();

    RunCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        if (memoryBytes < MIN_MEMORY_BYTES) {
            throw ErrorCode.BAD_ARGUMENT.error("--memory must be at least 1m");
        }
        Flow flow = Flows.read(flowFile);
        ExecutorService checkpoints = Executors.newSingleThreadExecutor(task -> new Thread(task, "checkpoints"));
        ExecutorService images = Executors.newSingleThreadExecutor(task -> new Thread(task, "images"));
        Settings settings = new Settings(memoryBytes, Clock.systemUTC(), checkpoints, images, console::notice);
        try (Source source = Sources.open(sourceName, console);
                Engine engine = Engine.start(store.folder, flow, source.catalog(), settings)) {
            console.onStop(source::stop);
            source.run(engine.ingest(), untilIdle);
            return report(flow, engine.failures());
        } finally {
            checkpoints.shutdown();
            images.shutdown();
        }
    }

    /** A failed view that the flow no longer names has been dealt with, and is no fault of this run. */
    private int report(Flow flow, List<LockstepException> failures) {
        int status = 0;
        for (LockstepException failure : failures) {
            String view = failure.facts().get(Fact.VIEW);
            if (flow.views().stream().anyMatch(statement -> statement.name().equals(view))) {
                console.error(failure);
                status = ErrorClass.BAD_DATA.exitStatus();
            } else {
                console.notice("View " + view + " has failed, and is not in this flow.");
            }
        }
        return status;
    }
}
