package dev.lockstep.benchmarks.topics;

import dev.lockstep.benchmarks.engine.ChildProcess;
import dev.lockstep.benchmarks.engine.Engine;
import dev.lockstep.benchmarks.engine.Engine.Run;
import dev.lockstep.benchmarks.engine.LockstepEngine;
import dev.lockstep.benchmarks.engine.LockstepStore;
import dev.lockstep.benchmarks.engine.Meter;
import dev.lockstep.benchmarks.engine.Usage;
import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.Query;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.kafka.consumer.KafkaViews;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** Lockstep from topics to topics. The broker is another process, so what it spends is not counted. */
public record TopicEngine(String name, Broker broker, Meter meter, Launcher launcher) implements Engine {
    private static final String METERED_JOB = "dev.lockstep.benchmarks.runner.MeteredJob";
    private static final String SENDS_TRUNCATES = "--debezium=skipped.operations=none";

    /** Gives the command that runs a flow. */
    @FunctionalInterface
    public interface Launcher {
        List<String> command(String flow, String source, String sink, boolean untilIdle, Path folder)
                throws IOException;
    }

    public static TopicEngine embedded(LockstepEngine lockstep, Broker broker) {
        return new TopicEngine("lockstep-kafka", broker, lockstep.meter(), (flow, source, sink, untilIdle, folder) -> {
            LockstepStore store = lockstep.storeIn(folder);
            return untilIdle
                    ? store.run(flow, source, SENDS_TRUNCATES, "--sink", sink, "--until-idle")
                    : store.run(flow, source, SENDS_TRUNCATES, "--sink", sink);
        });
    }

    /**
     * The Flink job on a MiniCluster, with its state on the heap. It leaves {@code subtasks.txt} in its folder.
     *
     * @param jvmOptions with the class path of the {@code benchmarks/runner} module
     */
    public static TopicEngine runner(
            int parallelism, Duration checkpoints, List<String> jvmOptions, Meter meter, Broker broker) {
        return new TopicEngine("runner-" + parallelism, broker, meter, (flow, source, sink, untilIdle, folder) -> {
            List<String> command = new ArrayList<>(List.of(ChildProcess.JAVA));
            command.addAll(jvmOptions);
            command.addAll(List.of(
                    METERED_JOB,
                    Files.writeString(folder.resolve("flow.sql"), flow).toString(),
                    source,
                    sink,
                    Boolean.toString(untilIdle),
                    "parallelism.default=" + parallelism,
                    "execution.checkpointing.interval=" + checkpoints.toMillis() + "ms"));
            return command;
        });
    }

    @Override
    public boolean isPeer() {
        return false;
    }

    @Override
    public Run run(Query query, Input input, Path folder) throws IOException {
        String sink = broker.newSink();
        Usage usage = meter.measure(launcher.command(query.flow(), broker.sourceOf(input), sink, true, folder), folder);
        try (ViewReader view = KafkaViews.reader(sink, query.name(), new Properties());
                RelationalRevision last = view.newest(Duration.ZERO).orElse(null)) {
            if (last == null || last.manifest().revision() != input.transactions()) {
                throw new IOException(name + " has not published revision " + input.transactions() + "; see " + folder);
            }
            List<String> rows = new ArrayList<>();
            last.rows().forEach(row -> rows.add(row.toJson()));
            return new Run(usage, Files.write(folder.resolve("result.jsonl"), rows));
        }
    }
}
