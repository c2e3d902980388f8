package dev.lockstep.system.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Bank;
import dev.lockstep.cli.Cli;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sink's tables hold what PostgreSQL's own views do, to the last digit. */
class PostgresSinkValuesTest {
    private static final String COLUMNS = "SELECT attname || ' ' || format_type(atttypid, atttypmod) FROM pg_attribute"
            + " WHERE attrelid = '%s'::regclass AND attnum > 0 ORDER BY attnum";
    private static final String LONG_NAME = "é".repeat(31);

    private final Bank bank = new Bank(10);
    private final ScratchDatabase source = bank.database();
    private final ScratchDatabase target = ScratchPostgres.shared().createDatabase();
    private Map<String, String> views = Map.of();
    private Cli cli;

    @BeforeEach
    void makeStore(@TempDir Path folder) {
        cli = new Cli(folder);
    }

    @AfterEach
    void end() {
        bank.close();
    }

    private void start(Map<String, String> queries) throws IOException {
        views = queries;
        StringBuilder flow = new StringBuilder();
        views.forEach((view, query) -> flow.append("CREATE MATERIALIZED VIEW %s AS %s;\n".formatted(view, query)));
        cli.withFlow(flow.toString());
        source.execute(flow.toString().replace("MATERIALIZED ", ""));
        catchUpAndCompare();
    }

    private void catchUpAndCompare() {
        Cli.Result run = cli.call("run", cli.flow(), "--source", bank.url(), "--until-idle", "--sink", target.url());
        assertThat(run.succeeded().err())
                .as("a reload would hide a wrong write")
                .doesNotContain("sink postgres");
        String rows = "SELECT whole::text FROM %s whole ORDER BY 1";
        for (String view : views.keySet()) {
            assertThat(target.column(rows.formatted("lockstep." + view)))
                    .as(view)
                    .isEqualTo(source.column(rows.formatted(view)));
        }
    }

    @Test
    void everyTypeArrivesExactlyInALoadAndInEachKindOfChange() throws IOException {
        source.execute("""
                CREATE TABLE things (id int PRIMARY KEY, flag boolean, small smallint, big bigint, exact numeric,
                    price numeric(8,2), single real, wide float8, words text, code varchar(5), day date, moment timestamp,
                    millis timestamp(3), instant timestamptz, token uuid, bytes bytea);
                INSERT INTO things VALUES
                    (1, true, -32768, 9223372036854775807, 2.500, 1.5, 0.1, 1e-320, E'a\\tb\\n\\r\\\\N "{,}" ''é😀', 'NULL',
                     '0044-03-15 BC', '0001-01-01 00:00:00.000001 BC', '2020-02-29 01:02:03.456', '1890-06-01 12:00+05:30',
                     gen_random_uuid(), '\\x005c0aff'),
                    (2, false, 0, 0, 'NaN', 'NaN', 'NaN', '-0', '', '\\.', 'infinity', '-infinity', 'infinity', '-infinity',
                     NULL, ''),
                    (3, NULL, 1, 1, '-Infinity', 0, 'Infinity', '-Infinity', '\\.', ' ', '5874897-12-31',
                     '294000-01-01', NULL, '0044-03-15 12:00 BC', NULL, NULL);
                INSERT INTO things (id) VALUES (4)""");
        String values =
                "flag, small, big, exact, price, single, wide, words, code, day, moment, millis, instant, token, bytes";
        start(Map.of("keyed", "SELECT * FROM things", "keyless", "SELECT " + values + " FROM things"));

        source.execute("UPDATE things SET small = coalesce(small, 0) + 1;" + "INSERT INTO things SELECT id + 10, "
                + values + " FROM things");
        catchUpAndCompare();
        source.execute("DELETE FROM things WHERE id < 10");
        catchUpAndCompare();

        assertThat(target.column(COLUMNS.formatted("lockstep.keyed")))
                .isEqualTo(source.column(COLUMNS.formatted("keyed")));
    }

    @Test
    void documentsArraysAndTheirLikeArriveExactlyToo() throws IOException {
        source.execute("""
                CREATE TYPE mood AS ENUM ('sad', 'glad');
                CREATE TABLE things (id int PRIMARY KEY, code char(3), closes time(2), span interval, wait interval day to hour,
                    raw json, doc jsonb, words varchar(5)[], moments timestamptz[], raws json[], mood mood, moods mood[]);
                INSERT INTO things VALUES
                    (1, 'é', '24:00', '-1 mon 2 days -3 s', '1 2', E'{"b" :\\n1, "b": 2}', '{"a": [1.50, "\\\\"]}', '{"a b",NULL,"\\""}',
                     '{infinity}', '{"[ ]"}', 'glad', '{sad}'),
                    (2, '', '00:00', '1 day', '0', 'null', '1.0', '{}', '{NULL}', '{}', 'sad', '{}'),
                    (3, '', '00:00', '24 hours', '0', 'null', '1.00', '{}', '{NULL}', '{}', 'sad', '{}');
                INSERT INTO things (id) VALUES (4)""");
        String values = "code, closes, span, wait, raw, doc, words, moments, raws";
        start(Map.of(
                "keyed", "SELECT id, " + values + " FROM things",
                "keyless", "SELECT " + values + ", mood, moods FROM things",
                "by_words", "SELECT words, mood, count(*) FROM things GROUP BY words, mood"));

        source.execute("INSERT INTO things SELECT id + 10, " + values + ", mood, moods FROM things");
        catchUpAndCompare();
        source.execute("DELETE FROM things WHERE id < 10 OR id = 12");
        catchUpAndCompare();

        assertThat(target.column(COLUMNS.formatted("lockstep.keyed")))
                .isEqualTo(source.column(COLUMNS.formatted("keyed")));
    }

    @Test
    void everyKindOfKeyIsFoundByItsIndex() throws IOException {
        source.execute("""
                CREATE TABLE notes (id int PRIMARY KEY, topic text, size numeric);
                INSERT INTO notes SELECT id, 'topic ' || id, id FROM generate_series(100, 20000) id;
                INSERT INTO notes VALUES (1, NULL, 2.5), (2, NULL, 2.50), (3, NULL, 2.50), (4, NULL, 2.50), (5, 'a', NULL);
                INSERT INTO notes SELECT 6, string_agg(md5(part::text), ''), 1 FROM generate_series(1, 1000) part""");
        start(Map.of(
                "by_id",
                "SELECT * FROM notes",
                "by_topic",
                "SELECT topic, count(*) FROM notes GROUP BY topic",
                "total",
                "SELECT count(*), sum(size) FROM notes",
                "repeats",
                "SELECT topic, size FROM notes",
                "\"Odd; 'name'?\"",
                "SELECT id AS \"select\", topic AS \"a \"\"b\"\" ?%s\" FROM notes WHERE id < 6",
                LONG_NAME,
                "SELECT id FROM notes WHERE id < 6"));

        source.execute("DELETE FROM notes WHERE id IN (2, 3)");
        source.execute("INSERT INTO notes SELECT 7, topic, 1 FROM notes WHERE id = 6");
        source.execute("UPDATE notes SET size = 3 WHERE id IN (5, 6)");
        catchUpAndCompare();
        // More than the sink holds in memory at once.
        source.execute("UPDATE notes SET topic = topic || '!' WHERE id >= 100");
        catchUpAndCompare();

        String indexed = "SELECT relname FROM pg_stat_user_tables WHERE idx_scan > 10000 AND seq_scan < 100";
        Cli.patiently()
                .untilAsserted(() -> assertThat(target.column(indexed)).contains("by_id", "by_topic", "repeats"));
    }
}
