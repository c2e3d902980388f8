package dev.lockstep.benchmarks.cdc;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.ExceptionUtils;

/**
 * Keeps the live trial's query up to date until the customer {@code marker} has so many orders:
 * {@code ShopJob PORT DATABASE PUBLICATION QUERY SAVEPOINTS MARKS save|exit}. It goes on from the last savepoint, if there is one, and
 * discards its output.
 */
public final class ShopJob {
    /** The cluster runs in this JVM, so its tasks can complete this. */
    private static final CompletableFuture<Boolean> MARK_SEEN = new CompletableFuture<>();

    private static final Map<String, String> SETTINGS = Map.of(
            "parallelism.default", "1",
            "pipeline.object-reuse", "true",
            "restart-strategy.type", "none",
            // The connector leaves its snapshot for the log only after a checkpoint.
            "execution.checkpointing.interval", "10s",
            "execution.checkpointing.storage", "filesystem",
            "table.exec.mini-batch.enabled", "true",
            "table.exec.mini-batch.allow-latency", "1s",
            "table.exec.mini-batch.size", "5000");

    /** As upserts, the tables need no REPLICA IDENTITY FULL, so Flink reads the same log as the other readers. */
    private static final String TABLE = """
            CREATE TABLE %1$s (id STRING PRIMARY KEY NOT ENFORCED, %2$s) WITH (
                'connector' = 'postgres-cdc', 'hostname' = '127.0.0.1', 'port' = '%3$s', 'username' = 'postgres', 'password' = 'unused',
                'database-name' = '%4$s', 'schema-name' = 'public', 'table-name' = '%1$s', 'slot.name' = 'flink_%1$s',
                'decoding.plugin.name' = 'pgoutput', 'debezium.publication.name' = '%5$s', 'changelog-mode' = 'upsert',
                'scan.incremental.snapshot.enabled' = 'true', 'scan.incremental.snapshot.backfill.skip' = 'true',
                'scan.incremental.snapshot.chunk.size' = '1000000')""";

    private ShopJob() {}

    public static void main(String[] arguments) throws Exception {
        Path savepoints = Path.of(arguments[4]).toAbsolutePath();
        Path latest = savepoints.resolve("latest");
        Configuration configuration = Configuration.fromMap(SETTINGS);
        for (String address : new String[] {"jobmanager.bind-host", "taskmanager.bind-host", "rest.bind-address"}) {
            configuration.setString(address, "127.0.0.1");
        }
        configuration.setString(
                "execution.checkpointing.dir", savepoints.toUri().toString());
        if (Files.exists(latest)) {
            configuration.setString("execution.state-recovery.path", Files.readString(latest));
        }
        StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment(configuration);
        StreamTableEnvironment sql = StreamTableEnvironment.create(flink);
        Map.of("customers", "name STRING", "orders", "customer STRING, total DECIMAL(12, 2)")
                .forEach((table, columns) ->
                        sql.executeSql(TABLE.formatted(table, columns, arguments[0], arguments[1], arguments[2])));
        sql.toChangelogStream(sql.sqlQuery(arguments[3]))
                .filter(new MarkWatch(Long.parseLong(arguments[5])))
                .sinkTo(new DiscardingSink<>());

        JobClient job = flink.executeAsync();
        try {
            CompletableFuture.anyOf(MARK_SEEN, job.getJobExecutionResult()).join();
            if (arguments[6].equals("save")) {
                Files.writeString(
                        latest,
                        job.triggerSavepoint(savepoints.toUri().toString(), SavepointFormatType.NATIVE)
                                .join());
            }
        } catch (RuntimeException e) {
            System.err.println(ExceptionUtils.stringifyException(e));
            Runtime.getRuntime().halt(1);
        }
        // The cluster's orderly shutdown is no part of the job.
        Runtime.getRuntime().halt(0);
    }

    private record MarkWatch(long marks) implements FilterFunction<Row> {
        @Override
        public boolean filter(Row change) {
            if ("marker".equals(change.getField("name")) && change.<Long>getFieldAs("orders") == marks) {
                MARK_SEEN.complete(true);
            }
            return true;
        }
    }
}
