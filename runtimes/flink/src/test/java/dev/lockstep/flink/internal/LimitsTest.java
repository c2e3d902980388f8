package dev.lockstep.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.flink.internal.Recording.Message;
import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the job cannot do, it refuses before it is submitted, or stops at with a catalogued error. */
class LimitsTest {
    private static final String FLOW = """
            CREATE TABLE notes (id int PRIMARY KEY, body text);
            CREATE MATERIALIZED VIEW ids AS SELECT id FROM notes;
            CREATE MATERIALIZED VIEW bodies AS SELECT id, body FROM notes;
            """;
    private static final String FIRST_ROW = "{\"id\":1,\"body\":\"long\"}";

    /** Refusals come before any connection. */
    private static final String NO_SOURCE = "kafka://127.0.0.1:1/db";

    private final Collected sink = new Collected();

    private static JobSpec job(String flow, String source, JobSpec.Destination destination) {
        return new JobSpec(flow, "flow.sql", source, Map.of(), Topics.CONNECTOR, true, destination);
    }

    private static Message event(int lsn, String op, String before, String after) {
        return new Message(
                "public.notes", "", """
                {"op":"%s","before":%s,"after":%s,"source":{"connector":"postgresql","schema":"public","table":"notes",\
                "snapshot":"%s","lsn":%d},"transaction":{"id":"7:%d","total_order":%6$d,"data_collection_order":%6$d}}""".formatted(op, before, after, op.equals("r") ? "last" : "false", lsn, lsn));
    }

    /** A snapshot of one row, and a transaction of events whose LSNs count from 1. */
    private static String topicsOf(Message... events) {
        List<Message> messages = new ArrayList<>(List.of(event(0, "r", null, FIRST_ROW)));
        messages.addAll(List.of(events));
        messages.add(new Message(Recording.MARKERS, "", """
                {"status":"END","id":"7:99","event_count":%d,\
                "data_collections":[{"data_collection":"public.notes","event_count":%1$d}]}""".formatted(events.length)));
        Topics topics = new Topics(messages);
        topics.send(messages);
        return topics.url();
    }

    private Cluster run(Message... events) {
        return Cluster.submit(job(FLOW, topicsOf(events), sink.destination()), 2);
    }

    @Test
    void anEventThatContradictsItsTableEndsTheJobWithoutARestart() {
        Cluster job = run(event(1, "d", "{\"id\":2}", null));

        assertThat(job.awaitError().report()).contains("ROW_NOT_FOUND", "table: notes", "(id)=(2)", "at offset 1");
        assertThat(sink.of("ids")).hasSizeLessThan(2);
    }

    @Test
    void aDroppedColumnFailsOnlyTheViewsThatReadIt() {
        run(event(1, "c", null, "{\"id\":2}")).awaitSuccess();

        assertThat(sink.of("bodies")).last().isEqualTo("failed with SCHEMA_CHANGED at revision 1, transaction 7");
        assertThat(sink.of("ids")).last().asString().contains("revision 1", "2 rows");
    }

    @Test
    void aLargeValueThatAKeyChangeLeavesOutFailsOnlyTheViewsThatReadIt() {
        run(
                        event(1, "d", "{\"id\":1}", null),
                        event(2, "c", null, "{\"id\":2,\"body\":\"__debezium_unavailable_value\"}"))
                .awaitSuccess();

        assertThat(sink.of("bodies")).last().isEqualTo("failed with VALUE_UNAVAILABLE at revision 1, transaction 7");
        assertThat(sink.of("ids")).last().asString().contains("revision 1", "1 rows");
    }

    @Test
    void aRowThatIsDeletedAndInsertedAgainKeepsItsLargeValue() {
        run(
                        event(1, "d", "{\"id\":1}", null),
                        event(2, "c", null, "{\"id\":1,\"body\":\"__debezium_unavailable_value\"}"))
                .awaitSuccess();

        assertThat(sink.of("bodies"))
                .last()
                .asString()
                .contains("revision 1", "1 rows")
                .hasLineCount(1);
    }

    @Test
    void aBugEndsTheJobWithoutARestart() {
        JobSpec job = job(FLOW, topicsOf(event(1, "d", FIRST_ROW, null)), BrokenSink::new);
        Cluster running = Cluster.submit(job, 1);

        assertThat(running.awaitError().report()).contains("INTERNAL", "a broken sink");
        assertThat(running.restores()).isZero();
    }

    private static final class BrokenSink implements SinkConnector {
        @Override
        public String name() {
            return "broken";
        }

        @Override
        public boolean keepsHistory() {
            return true;
        }

        @Override
        public Sink open(SinkContext context) {
            throw new IllegalStateException("a broken sink");
        }
    }

    @Test
    void aViewThatCouldDifferFromMySqlsIsRefused() {
        String flow = """
                CREATE TABLE `toys` (`id` int NOT NULL, `pet` int DEFAULT NULL, PRIMARY KEY (`id`),
                  CONSTRAINT `owned` FOREIGN KEY (`pet`) REFERENCES `pets` (`id`) ON DELETE SET NULL) ENGINE=InnoDB;
                CREATE MATERIALIZED VIEW owners AS SELECT pet FROM toys;
                """;

        assertThat(refusal(job(flow, NO_SOURCE, sink.destination()), Map.of()))
                .contains("VIEW_MAY_DIFFER", "view: owners");
    }

    @Test
    void aNewJobLeavesAnotherOnesTopicsAlone() {
        String topics = "kafka://" + ScratchKafka.shared().bootstrap() + "/taken";
        JobSpec job =
                job(FLOW, topicsOf(event(1, "d", FIRST_ROW, null)), JobSpec.Destination.ofTopics(topics, Map.of()));
        Cluster.submit(job, 1).awaitSuccess();

        assertThat(Cluster.submit(job, 1).awaitError().code()).isEqualTo(ErrorCode.SINK_REFUSED);
        assertThat(Revisions.inTopics(topics, "ids")).hasSize(2);
    }

    @Test
    void aViewOfTheClockIsRefused() {
        JobSpec job = job(FLOW + "CREATE MATERIALIZED VIEW late AS SELECT now() AS at;", NO_SOURCE, sink.destination());

        assertThat(refusal(job, Map.of())).contains("SQL_UNSUPPORTED", "now()", "view: late");
    }

    @Test
    void otherSourcesAndFormatsAreRefused() {
        assertThat(refusal(job(FLOW, "postgres://127.0.0.1/db", sink.destination()), Map.of()))
                .contains("BAD_ARGUMENT", "kafka://");
        assertThatThrownBy(() -> JobSpec.Destination.ofTopics(NO_SOURCE + "?format=arrow", Map.of()))
                .hasMessageContaining("JSON only");
    }

    @ParameterizedTest
    @CsvSource({
        "execution.checkpointing.unaligned.enabled, true, unaligned.enabled=false",
        "execution.checkpointing.mode, AT_LEAST_ONCE, EXACTLY_ONCE",
        "execution.runtime-mode, BATCH, STREAMING",
        "parallelism.default, 129, at most 128"
    })
    void settingsThatWouldBreakItsPromisesAreRefused(String name, String value, String words) {
        assertThat(refusal(job(FLOW, NO_SOURCE, sink.destination()), Map.of(name, value)))
                .contains("BAD_ARGUMENT", words);
    }

    private static String refusal(JobSpec job, Map<String, String> settings) {
        return Assertions.catchThrowableOfType(
                        LockstepException.class,
                        () -> Topology.build(job, new StreamExecutionEnvironment(Configuration.fromMap(settings))))
                .report();
    }
}
