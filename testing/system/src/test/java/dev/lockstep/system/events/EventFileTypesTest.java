package dev.lockstep.system.events;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Json;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchDatabase;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Documents, arrays and their like, from a real Debezium through a file of its events. */
class EventFileTypesTest {
    private static final String ENUM = "CREATE TYPE mood AS ENUM ('sad', 'glad');";

    private static final String FLOATS = "CREATE TABLE t (id int PRIMARY KEY, floats float8[]);";

    /** A type and a value of it, which a view must show as PostgreSQL does. */
    private static final List<String> EXACT = """
            char(4) | é
            json | {"b": 1,  "a": [1.50]}
            jsonb | {"b": 1e2,  "a": [1.50, "é\\n"]}
            mood | glad
            time | 23:59:59.000001
            time | 24:00
            time(3) | 01:02:03.456
            time(0) | 01:02:03
            interval | 1 year 2 mons 3 days 04:05:06.789
            interval | -1 mons +2 days -00:00:00.5
            int[] | {1,NULL,3}
            int[] | {}
            smallint[] | {-1}
            bigint[] | {9223372036854775807}
            boolean[] | {t,f}
            real[] | {0.1,NaN}
            float8[] | {1e-300,-Infinity}
            numeric(8,2)[] | {1.50,-3}
            text[] | {"a,b",NULL,"NULL","[L"}
            varchar(3)[] | {abc}
            char(2)[] | {a}
            uuid[] | {a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}
            date[] | {2024-02-29}
            timestamp[] | {"2024-02-29 12:00:00.123456"}
            timestamp(3)[] | {"2024-02-29 12:00:00.123"}
            timestamptz[] | {"2024-02-29 12:00:00.123456+02"}
            time[] | {01:02:03.456789}
            time(3)[] | {01:02:03.456}
            jsonb[] | {"[1.50]","null"}
            mood[] | {glad,sad}
            """.lines().toList();

    /** Debezium bends these, so a view of one must fail. */
    private static final List<String> BENT = """
            int[] | {{1,2},{3,4}}
            text[] | {{a},{b}}
            boolean[] | {{t},{f}}
            """.lines().toList();

    @TempDir
    Path folder;

    private final KafkaSourceLedger ledger = new KafkaSourceLedger(1);
    private final ScratchDatabase database = ledger.database();

    @AfterEach
    void end() {
        ledger.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aValueIsExactOrItsViewFails(boolean schemas) throws IOException, SQLException {
        List<String> samples = Stream.concat(EXACT.stream(), BENT.stream()).toList();
        String table = "CREATE TABLE t (id int PRIMARY KEY" + each(samples, ", c%d %s") + ");";
        String values = each(samples, ", '%3$s'");
        database.execute(ENUM + table + "INSERT INTO t VALUES (1" + values + ")");
        Path events = record(schemas, "INSERT INTO t VALUES (2" + values + ")");

        Cli cli = new Cli(folder)
                .withFlow(ENUM + table + each(samples, "CREATE MATERIALIZED VIEW v%1$d AS SELECT id, c%1$d FROM t;"));
        Cli.Result run = cli.call(
                "run", cli.flow(), "--source", events, "--until-idle", "--debezium=time.precision.mode=adaptive");

        try (Connection connection = database.connect()) {
            for (int i = 0; i < EXACT.size(); i++) {
                assertThat(cli.jsonLines("show", "v" + i))
                        .as("%s: %s", samples.get(i), run.err())
                        .isEqualTo(Json.answer(connection, "SELECT id, c" + i + " FROM t ORDER BY id"));
            }
        }
        for (int i = EXACT.size(); i < samples.size(); i++) {
            assertThat(cli.status("v" + i).toString())
                    .as(samples.get(i))
                    .contains("VALUE_UNAVAILABLE", "one dimension");
        }
    }

    @Test
    void aLargeArrayThatAnUpdateLeavesAloneIsKept() throws IOException {
        List<String> samples = """
                int[] | hashint4(n)
                bigint[] | hashint4(n)
                text[] | md5(n::text)
                varchar(40)[] | md5(n::text)
                uuid[] | md5(n::text)
                date[] | date '2000-01-01' + hashint4(n) % 9000
                json[] | to_json(md5(n::text))
                jsonb[] | to_jsonb(md5(n::text))
                """.lines().toList();
        String table = "CREATE TABLE t (id int PRIMARY KEY, never real[]" + each(samples, ", c%d %s") + ");";
        database.execute(table + "INSERT INTO t SELECT 1, NULL"
                + each(samples, ", array_agg(%3$s)::%2$s")
                + " FROM generate_series(1, 5000) n");
        Path events = record(false, "UPDATE t SET id = id");

        Cli cli = new Cli(folder).withFlow(table + "CREATE MATERIALIZED VIEW v AS SELECT * FROM t");
        cli.catchUp(events);

        assertThat(cli.revisions("v")).hasSize(2);
        assertThat(cli.revisions("v").get(1).side("after")).isEmpty();
    }

    /** Debezium has no placeholder for an array of floats, and sends null. */
    @Test
    void aNullThatMayStandForALargeArrayFailsTheView() throws IOException {
        database.execute(FLOATS + "INSERT INTO t SELECT 1, array_agg(random()) FROM generate_series(1, 5000)");
        Path events = record(false, "UPDATE t SET id = id");

        Cli cli = new Cli(folder).withFlow(FLOATS + "CREATE MATERIALIZED VIEW v AS SELECT * FROM t");

        assertThat(cli.call("run", cli.flow(), "--source", events, "--until-idle")
                        .failedWith(ErrorCode.VALUE_UNAVAILABLE)
                        .err())
                .contains("REPLICA IDENTITY FULL");
    }

    @Test
    void besideAWholeOldRowANullIsReal() throws IOException {
        database.execute(FLOATS + "ALTER TABLE t REPLICA IDENTITY FULL; INSERT INTO t VALUES (1, '{0.5}')");
        Path events = record(false, "UPDATE t SET floats = NULL");

        Cli cli = new Cli(folder)
                .withFlow(FLOATS + "CREATE MATERIALIZED VIEW v AS SELECT id FROM t WHERE floats IS NULL");
        cli.catchUp(events);

        assertThat(cli.jsonLines("show", "v")).containsExactly(Map.of("id", 1));
    }

    /** Formats each sample's index, type and value. */
    private static String each(List<String> samples, String format) {
        return IntStream.range(0, samples.size())
                .mapToObj(i -> {
                    String[] parts = samples.get(i).split(" \\| ", 2);
                    return format.formatted(i, parts[0], parts[1]);
                })
                .collect(joining());
    }

    /** The snapshot of the table t, which has one row, and then a transaction. */
    private Path record(boolean schemas, String transaction) throws IOException {
        Properties settings = ledger.connector();
        settings.putAll(Map.of(
                "table.include.list",
                "public.t",
                "offset.storage.file.filename",
                folder.resolve("offsets").toString(),
                "interval.handling.mode",
                "string",
                "converter.schemas.enable",
                Boolean.toString(schemas)));
        List<String> lines = new CopyOnWriteArrayList<>();
        CompletableFuture<Throwable> end = new CompletableFuture<>();
        try (DebeziumEngine<ChangeEvent<String, String>> debezium = DebeziumEngine.create(
                        io.debezium.engine.format.Json.class)
                .using(settings)
                .using((succeeded, message, error) -> end.complete(error))
                .notifying(event -> lines.add(event.value()))
                .build()) {
            new Thread(debezium).start();
            Cli.patiently().until(() -> end.isDone() || !lines.isEmpty());
            database.execute(transaction);
            Cli.patiently()
                    .until(() -> end.isDone()
                            || lines.size()
                                    == List.of("r", "BEGIN", "change", "END").size());
            assertThat(end.getNow(null)).doesNotThrowAnyException();
        }

        return Files.write(folder.resolve("events.jsonl"), lines);
    }
}
