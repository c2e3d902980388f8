package dev.lockstep.benchmarks.engine;

import dev.lockstep.benchmarks.engine.Engine.Run;
import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.Query;
import dev.lockstep.benchmarks.workload.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Flink SQL in one JVM: one slot and no checkpoints, so it pays nothing for durability.
 *
 * @param jvmOptions the options of that JVM, with the class path of the {@code benchmarks/flink} module
 */
public record FlinkEngine(Mode mode, Backend backend, List<String> jvmOptions, Meter meter) implements Engine {
    private static final String MAIN_CLASS = "dev.lockstep.benchmarks.flink.FlinkScript";
    /** Some plans take Flink a time that grows with the square of the input, so a run that is slower than this is stopped. */
    private static final long LEAST_EVENTS_PER_SECOND = 10_000;

    private static final long SECONDS_TO_START = 60;

    /** As upserts, Flink's result keeps the old row of a group that an update takes below the query's threshold. */
    private static final Set<String> WRONG_AS_UPSERTS = Set.of("q11");

    private static final List<String> SETTINGS = List.of(
            "parallelism.default=1",
            "table.exec.sink.require-on-conflict=false",
            "table.exec.sink.upsert-materialize=none",
            "pipeline.object-reuse=true",
            "taskmanager.memory.managed.size=512m",
            "jobmanager.bind-host=127.0.0.1",
            "taskmanager.bind-host=127.0.0.1",
            "rest.bind-address=127.0.0.1");

    private static final String ISO_TIMESTAMPS = "json.timestamp-format.standard' = 'ISO-8601'";

    /** Where state is kept, by Flink's names. */
    public enum Backend {
        HASHMAP,
        ROCKSDB
    }

    /** Neither mode wins on every query, so both run. */
    public enum Mode {
        ROW_BY_ROW,
        MINI_BATCH
    }

    @Override
    public String name() {
        return switch (mode) {
            case ROW_BY_ROW -> "flink";
            case MINI_BATCH -> "flink-mini-batch";
        };
    }

    @Override
    public boolean isPeer() {
        return true;
    }

    @Override
    public Run run(Query query, Input input, Path folder) throws IOException {
        Path result = folder.resolve("result.jsonl");
        Path script = Files.writeString(folder.resolve("job.sql"), script(query, input, result));
        long seconds = SECONDS_TO_START + input.events() / LEAST_EVENTS_PER_SECOND;
        List<String> command = new ArrayList<>(
                List.of("timeout", "--verbose", "--signal=KILL", "--foreground", seconds + "s", ChildProcess.JAVA));
        command.addAll(jvmOptions);
        command.addAll(List.of(MAIN_CLASS, script.toString()));
        command.addAll(SETTINGS);
        command.addAll(modeSettings());
        command.add("state.backend.type=" + backend.name().toLowerCase(Locale.ROOT));
        command.add("io.tmp.dirs=" + folder);
        return new Run(meter.measure(command, folder), result);
    }

    private List<String> modeSettings() {
        return switch (mode) {
            case ROW_BY_ROW -> List.of("table.exec.mini-batch.enabled=false");
            case MINI_BATCH ->
                List.of(
                        "table.exec.mini-batch.enabled=true",
                        "table.exec.mini-batch.allow-latency=1s",
                        "table.exec.mini-batch.size=5000");
        };
    }

    private static String script(Query query, Input input, Path result) {
        StringBuilder script = new StringBuilder();
        for (Table table : query.tables()) {
            script.append("""
                    CREATE TABLE %s (
                    %s NOT ENFORCED
                    ) WITH ('connector' = 'filesystem', 'format' = 'debezium-json', 'path' = %s, 'debezium-%s);

                    """.formatted(
                    table.name(), table.definition(), literal(input.files().only(table)), ISO_TIMESTAMPS));
        }
        String key =
                query.key().isEmpty() ? "" : " (PRIMARY KEY (" + String.join(", ", query.key()) + ") NOT ENFORCED)";
        return script
                + """
                CREATE TABLE %s%s
                WITH ('connector' = 'final-rows', 'retracts' = '%b', 'format' = 'json', 'path' = %s, '%s) AS
                %s;
                """.formatted(
                                query.name(),
                                key,
                                WRONG_AS_UPSERTS.contains(query.name()),
                                literal(result),
                                ISO_TIMESTAMPS,
                                query.sql());
    }

    private static String literal(Path path) {
        return "'" + path.toAbsolutePath().toString().replace("'", "''") + "'";
    }
}
