package dev.lockstep.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.flink.internal.Recording.Message;
import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.flink.internal.job.StagedFlow;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The job computes in the flow's time zone and collations. Expected rows are PostgreSQL's. */
class LocaleTest {
    private static final String FLOW = """
            SET timezone = 'Europe/Berlin';
            CREATE TABLE t (id int PRIMARY KEY, name text COLLATE "en-US-x-icu", at timestamptz);
            CREATE MATERIALIZED VIEW days AS SELECT at::date::text AS day, count(*) AS n FROM t GROUP BY 1;
            CREATE MATERIALIZED VIEW first AS SELECT name FROM t ORDER BY name LIMIT 1;
            CREATE MATERIALIZED VIEW least AS SELECT min(name) AS name FROM t;
            """;

    private static Message row(int id, String name, String at, String mark) {
        return new Message("public.t", "", """
                {"op":"r","after":{"id":%d,"name":"%s","at":"%s"},\
                "source":{"connector":"postgresql","schema":"public","table":"t","snapshot":"%s","lsn":1}}""".formatted(id, name, at, mark));
    }

    @Test
    void daysAndOrderAreThoseOfTheFlow() {
        List<Message> rows =
                List.of(row(1, "Zoe", "2024-03-01T23:30:00Z", "true"), row(2, "adam", "2024-03-02T10:00:00Z", "last"));
        Topics topics = new Topics(rows);
        topics.send(rows);
        Collected sink = new Collected();

        Cluster.submit(
                        new JobSpec(
                                FLOW, "flow.sql", topics.url(), Map.of(), Topics.CONNECTOR, true, sink.destination()),
                        2)
                .awaitSuccess();

        assertThat(sink.of("days").get(0)).contains("1 rows", "2024-03-02");
        assertThat(sink.of("first").get(0)).contains("adam").doesNotContain("Zoe");
        assertThat(sink.of("least").get(0)).contains("adam").doesNotContain("Zoe");
    }

    @ParameterizedTest
    @CsvSource({"Europe/Berlin, Asia/Tokyo", "en-US-x-icu, sv-SE-x-icu"})
    void stateDoesNotCarryOverToAnotherLocale(String old, String other) {
        assertThat(StagedFlow.of(FLOW.replace(old, other), "flow.sql").fingerprint())
                .isNotEqualTo(StagedFlow.of(FLOW, "flow.sql").fingerprint());
    }
}
