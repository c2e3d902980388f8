package dev.lockstep.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.flink.internal.Recording.Message;
import dev.lockstep.flink.internal.job.JobSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Other forms of topics than the story's: MySQL's, with a TRUNCATE outside any transaction; embedded schemas; no transactions. */
class RecordedTopicsTest {
    private static final Path RECORDINGS =
            Path.of("../../connectors/sources/debezium-json/src/test/resources/recorded");
    private static final Pattern TABLE = Pattern.compile("\"table\":\"(\\w+)\"");
    private static final String FLOW = """
            CREATE TABLE customers (id int PRIMARY KEY, name text);
            CREATE TABLE order_items (order_id bigint, line_no int, price numeric(10,2), PRIMARY KEY (order_id, line_no));
            CREATE MATERIALIZED VIEW names AS SELECT * FROM customers;
            CREATE MATERIALIZED VIEW totals AS SELECT order_id, sum(price) AS total FROM order_items GROUP BY order_id;
            """;

    @ParameterizedTest
    @CsvSource({"mysql-shop.schemaless, metadata", "pg-shop.schemas, metadata", "pg-shop.schemaless, per-event"})
    void everyRevisionIsTheEmbeddedEngines(String recording, String transactions) throws IOException {
        List<Message> messages = Files.readAllLines(RECORDINGS.resolve(recording + ".jsonl")).stream()
                .filter(value -> !value.equals("null") && !value.contains("\"ddl\":"))
                .map(value -> new Message(topicOf(value), "", value))
                .toList();
        Topics topics = new Topics(messages);
        topics.send(messages);
        String source = topics.url() + "&transactions=" + transactions;
        Collected sink = new Collected();

        Cluster.submit(new JobSpec(FLOW, "flow.sql", source, Map.of(), Topics.CONNECTOR, true, sink.destination()), 4)
                .awaitSuccess();

        Revisions.ofEmbeddedEngine(FLOW, source).forEach((view, revisions) -> {
            assertThat(revisions).hasSizeGreaterThan(10);
            Revisions.assertSame(view, sink.of(view), revisions);
        });
    }

    private static String topicOf(String value) {
        return TABLE.matcher(value)
                .results()
                .map(table -> "public." + table.group(1))
                .findFirst()
                .orElse(Recording.MARKERS);
    }
}
