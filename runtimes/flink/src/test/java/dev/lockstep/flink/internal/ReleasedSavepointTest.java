package dev.lockstep.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.kafka.consumer.KafkaViews;
import dev.lockstep.testing.kafka.ScratchKafka;
import dev.lockstep.testing.kafka.TopicRecords;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;

/** A job that a release stopped goes on from its savepoint, with the same flow and options. */
class ReleasedSavepointTest {
    private static final Path RELEASE = Path.of("src/test/resources/releases/db576cf");

    private final ScratchKafka kafka = ScratchKafka.shared();
    private final String sink = "kafka://" + kafka.bootstrap() + "/views";

    @Test
    void theJobGoesOnWithItsStateAndItsTopics() throws Exception {
        new TopicRecords(kafka, RELEASE.resolve("source.tsv"))
                .createTopics("delete")
                .send();
        new TopicRecords(kafka, RELEASE.resolve("source-later.tsv")).send();
        new TopicRecords(kafka, RELEASE.resolve("views.tsv"))
                .createTopics("compact")
                .sendInTransactions();
        JobSpec job = new JobSpec(
                Files.readString(RELEASE.resolve("flow.sql")),
                "flow.sql",
                "kafka://" + kafka.bootstrap() + "/shop?settle-ms=0",
                Map.of(),
                Map.of(),
                true,
                JobSpec.Destination.ofTopics(sink, Map.of()));

        Cluster.submit(
                        job,
                        2,
                        "execution.state-recovery.path="
                                + RELEASE.resolve("savepoint").toUri())
                .awaitSuccess();

        assertThat(rowsAfterFourRevisions("days"))
                .containsExactly("{'day':'2026-01-01','cents':20}", "{'day':'2026-01-03','cents':4}");
        assertThat(rowsAfterFourRevisions("by_payer")).containsExactly("{'name':'adam','postings':2,'largest':20}");
        assertThat(rowsAfterFourRevisions("first_payer")).containsExactly("{'name':'adam'}");
    }

    private List<String> rowsAfterFourRevisions(String view) {
        assertThat(Revisions.inTopics(sink, view)).hasSize(4);
        List<String> rows = new ArrayList<>();
        try (ViewReader reader = KafkaViews.reader(sink, view, new Properties());
                RelationalRevision newest = reader.newest(Duration.ZERO).orElseThrow()) {
            newest.rows().forEach(row -> rows.add(row.toJson().replace('"', '\'')));
        }
        return rows;
    }
}
