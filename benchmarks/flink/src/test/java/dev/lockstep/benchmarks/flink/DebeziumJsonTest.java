package dev.lockstep.benchmarks.flink;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flink SQL's debezium-json format reads the records of a Kafka sink, and ends with PostgreSQL's result. */
class DebeziumJsonTest {
    private static final String QUERY = """
            SELECT region, count(*) AS orders, sum(price) AS revenue, max(day) AS last_day, max(placed) AS last_placed
            FROM orders GROUP BY region""";

    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void flinkReachesTheSameResult(boolean schemas) throws Exception {
        ScratchDatabase shop = ScratchPostgres.shared().createDatabase();
        shop.execute("""
                CREATE TABLE orders (id int PRIMARY KEY, region text, price numeric(12,2), day date, placed timestamptz);
                INSERT INTO orders SELECT id, 'region ' || id % 7, id * 1.01, date '2024-01-01' + id, to_timestamp(id * 1000)
                FROM generate_series(1, 100) id
                """);
        String prefix = "shop_" + schemas;
        String sink =
                "kafka://" + ScratchKafka.shared().bootstrap() + "/" + prefix + "?partitions=3&schemas=" + schemas;
        run(shop, sink);
        shop.execute("UPDATE orders SET price = price * 2 WHERE id % 3 = 0");
        shop.execute("DELETE FROM orders WHERE region = 'region 2'");
        shop.execute("UPDATE orders SET region = 'é' WHERE id > 90");
        run(shop, sink);

        Path envelopes = Files.write(folder.resolve("revenue.json"), valuesOf(prefix + ".revenue"));

        assertThat(Files.readString(envelopes))
                .contains("\"op\":\"r\"", "\"op\":\"c\"", "\"op\":\"u\"", "\"op\":\"d\"");
        assertThat(flinkRows(envelopes, schemas))
                .containsExactlyInAnyOrderElementsOf(shop.column("""
                SELECT concat_ws('|', region, orders, revenue, last_day,
                                 to_char(last_placed AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'))
                FROM (%s) result""".formatted(QUERY)));
    }

    private void run(ScratchDatabase source, String sink) throws Exception {
        Path flow = Files.writeString(folder.resolve("flow.sql"), "CREATE MATERIALIZED VIEW revenue AS " + QUERY + ";");
        Path log = folder.resolve("run.log");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command =
                new ArrayList<>(List.of(java, "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path")));
        command.addAll(List.of("dev.lockstep.cli.Lockstep", "run", flow.toString(), "--until-idle"));
        command.addAll(List.of(
                "--source",
                source.url(),
                "--sink",
                sink,
                "--store",
                folder.resolve("store").toString()));
        int status = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .waitFor();
        assertThat(status).as(Files.readString(log)).isZero();
    }

    /** Leaves out tombstones, as Flink's Kafka connector does. */
    private static List<String> valuesOf(String topic) {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", ScratchKafka.shared().bootstrap(), "isolation.level", "read_committed");
        List<TopicPartition> partitions = IntStream.range(0, 3)
                .mapToObj(index -> new TopicPartition(topic, index))
                .toList();
        List<String> values = new ArrayList<>();
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(100))) {
                    Optional.ofNullable(record.value()).ifPresent(values::add);
                }
            }
        }
        return values;
    }

    private static List<String> flinkRows(Path envelopes, boolean schemas) throws Exception {
        TableEnvironment flink = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
        flink.getConfig().set("parallelism.default", "1");
        flink.executeSql("""
                CREATE TABLE revenue (
                  region STRING, orders BIGINT, revenue DECIMAL(20, 2), last_day DATE, last_placed TIMESTAMP_LTZ(6))
                WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'debezium-json',
                  'debezium-json.schema-include' = '%s', 'debezium-json.timestamp-format.standard' = 'ISO-8601')
                """.formatted(envelopes.toUri(), schemas));
        List<String> rows = new ArrayList<>();
        try (CloseableIterator<Row> changes =
                flink.executeSql("SELECT * FROM revenue").collect()) {
            changes.forEachRemaining(change -> {
                String row = IntStream.range(0, change.getArity())
                        .mapToObj(index -> String.valueOf(change.getField(index)))
                        .collect(joining("|"));
                if (change.getKind() == RowKind.INSERT || change.getKind() == RowKind.UPDATE_AFTER) {
                    rows.add(row);
                } else {
                    assertThat(rows.remove(row)).as(row).isTrue();
                }
            });
        }
        return rows;
    }
}
