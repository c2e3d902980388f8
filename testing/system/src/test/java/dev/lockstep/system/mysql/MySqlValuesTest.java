package dev.lockstep.system.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Json;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchMySql;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each type gives the value that was written, with the same bytes from the snapshot and from the log. */
class MySqlValuesTest {
    /** A type, then for each value its literal and its JSON. A first word says which server alone has the type. */
    private static final String SAMPLES = """
    tinyint | -128 | -128 | 127 | 127
    tinyint(1) | 2 | 2
    tinyint unsigned | 255 | 255
    smallint unsigned | 65535 | 65535
    mediumint | -8388608 | -8388608
    mediumint unsigned | 16777215 | 16777215
    int(5) zerofill | 42 | 42 | 4294967295 | 4294967295
    bigint | -9223372036854775808 | -9223372036854775808
    bigint unsigned | 18446744073709551615 | 18446744073709551615 | 1 | 1
    decimal(12,2) | -0.5 | -0.50 | 0 | 0.00 | 9999999999.99 | 9999999999.99
    decimal(40,20) | -12345678901234567890.00000000000000000001 | -12345678901234567890.00000000000000000001
    decimal(9,0) | -7 | -7
    float | 1.2345678 | 1.2345678 | -0e0 | 0
    float(7,2) | 1.1 | 1.1
    double | 0.1e0 + 0.2e0 | 0.30000000000000004 | -1.5 | -1.5
    bit(1) | 1 | true | 0 | false
    bit(10) | 513 | 513
    bit(64) | 18446744073709551615 | 18446744073709551615
    year | 2155 | 2155 | 0 | 0 | 1901 | 1901
    char(4) | 'a ' | "a" | '' | ""
    char(100) | '😀' | "😀"
    char(3) CHARACTER SET utf16 | 'é' | "é"
    varchar(300) | 'a ' | "a " | 'null' | "null"
    varchar(9) CHARACTER SET latin1 | 'é€' | "é€" | x'81' | "\\u0081"
    mediumtext | 'é\\n' | "é\\n"
    binary(3) | x'01' | "\\\\x010000"
    varbinary(3) | x'ff00' | "\\\\xff00"
    blob | x'00fe' | "\\\\x00fe"
    date | '0001-01-01' | "0001-01-01" | '9999-12-31' | "9999-12-31" | '1582-10-10' | "1582-10-10"
    datetime | '1969-12-31 23:59:59' | "1969-12-31T23:59:59"
    datetime(6) | '2024-03-31 02:30:00.000007' | "2024-03-31T02:30:00.000007" | '1000-01-01 00:00:00.999999' | "1000-01-01T00:00:00.999999"
    timestamp(3) NULL | '2024-01-01 05:45:00.12' | "2024-01-01T00:00:00.12+00:00"
    time | '-838:59:59' | "-838:59:59" | '25:00:00' | "25:00:00"
    time(2) | '-00:00:00.01' | "-00:00:00.01" | '-01:02:03.45' | "-01:02:03.45"
    time(6) | '-00:00:01.000001' | "-00:00:01.000001" | '12:00:00.5' | "12:00:00.5"
    enum('b','a,''c','é\\\\') | 'a,''c' | "a,'c" | 3 | "é\\\\" | 'b' | "b"
    time(3) | '12:00:00.5' | "12:00:00.5" | '00:00:01' | "00:00:01"
    enum('sad','glad') | 'glad' | "glad" | 'sad' | "sad"
    set('x','y','z') | 'z,x' | "x,z" | '' | ""
    json | '{"b": [1, 2.5, null], "a": "é"}' | {"a":"é","b":[1,2.5,null]}
    json COMMENT 'doubles' | '[1.0, 1e-7, 18446744073709551615]' | [1.0,0.0000001,18446744073709551615]
    MySQL json COMMENT 'numbers' | JSON_ARRAY(1e15, 1e14, 1.50, x'ff') | [1000000000000000,100000000000000.0,1.50,"base64:type15:/w=="]
    MySQL json COMMENT 'times' | JSON_ARRAY(CAST('2024-01-02 03:04:05.1' AS datetime(6)), CAST('1:2:3' AS time)) | ["2024-01-02 03:04:05.100000","01:02:03.000000"]
    MariaDB uuid | '123e4567-e89b-12d3-a456-426655440000' | "123e4567-e89b-12d3-a456-426655440000" | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
    """;

    /** Bits are bytes in Debezium's events. The other types have a sample that it bends, or that is no time of day. */
    private static final String OTHERWISE_IN_EVENTS =
            "bit\\(\\d\\d\\)|float|year|.* latin1|time|time\\([26]\\)|enum\\('b'.*|uuid|json COMMENT .*";

    @TempDir
    Path folder;

    private final ScratchMySql.Database database = ScratchMySql.shared().createDatabase();

    /** The table has no key, so a deletion finds its row only if every cell has the same bytes from both ways in. */
    @Test
    void everyTypeIsTheSameFromTheSnapshotAndFromTheLog() throws IOException {
        List<String[]> samples = createZoo();
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW everything AS SELECT * FROM zoo");
        cli.catchUp(database.url());
        insert(samples, 2);
        cli.catchUp(database.url());

        assertValues(
                cli.jsonLines("show", "everything"),
                samples,
                IntStream.range(0, samples.size()).boxed().toList());
        database.execute("DELETE FROM zoo WHERE way = 1");
        cli.call("verify", "--source", database.url()).succeeded();
        assertThat(cli.jsonLines("show", "everything")).hasSize(4);
        assertThat(MySqlTransactionsTest.repairs(cli, "everything")).isEmpty();
    }

    @Test
    void aDumpDeclaresTheTableOfDebeziumsEvents() throws IOException {
        List<String[]> samples = createZoo();
        Path events = record(() -> insert(samples, 2));
        List<Integer> intact = IntStream.range(0, samples.size())
                .filter(i -> !samples.get(i)[0].matches(OTHERWISE_IN_EVENTS))
                .boxed()
                .toList();
        int bits = samples.stream().map(sample -> sample[0]).toList().indexOf("bit(10)");
        Cli cli = new Cli(folder)
                .withFlow(database.dump() + "CREATE MATERIALIZED VIEW v AS SELECT way, n"
                        + intact.stream().map(i -> ", c" + i).collect(joining())
                        + " FROM zoo; CREATE MATERIALIZED VIEW bits AS SELECT c%d AS bytes FROM zoo WHERE n = 0"
                                .formatted(bits));

        cli.catchUp(events, "--debezium", "time.precision.mode=adaptive_time_microseconds");

        assertValues(cli.jsonLines("show", "v"), samples, intact);
        assertThat(cli.jsonLines("show", "bits")).hasSize(2).containsOnly(Map.of("bytes", "\\x0102"));
    }

    private static void assertValues(List<Map<String, Object>> rows, List<String[]> samples, List<Integer> columns) {
        assertThat(rows).hasSize(8);
        for (Map<String, Object> row : rows) {
            for (int i : columns) {
                Object expected = Json.object("{\"v\":" + part(samples.get(i), 2 * (Integer) row.get("n") + 2) + "}")
                        .get("v");
                assertThat(row.get("c" + i))
                        .as("%s by way %s", samples.get(i)[0], row.get("way"))
                        .isEqualTo(expected);
            }
        }
    }

    /** Creates the table, with its rows of the first way, and gives the samples that its columns have. */
    private List<String[]> createZoo() {
        String own = database.server().isMariaDb() ? "MariaDB " : "MySQL ";
        List<String[]> samples = SAMPLES.lines()
                .map(line -> line.replace(own, ""))
                .filter(line -> !line.startsWith("M"))
                .map(line -> line.split(" \\| ", -1))
                .toList();
        String columns = IntStream.range(0, samples.size())
                .mapToObj(i -> "c" + i + " " + samples.get(i)[0])
                .collect(joining(", "));
        database.execute("CREATE TABLE zoo (way int, n int, " + columns + ")");
        insert(samples, 1);
        return samples;
    }

    /** What Debezium's own connector writes of a snapshot, and then of one transaction. */
    private Path record(Runnable transaction) throws IOException {
        Properties settings = new Properties();
        settings.load(new StringReader("""
            name=zoo
            topic.prefix=zoo
            connector.class=io.debezium.connector.%s
            database.hostname=127.0.0.1
            database.port=%d
            database.user=root
            database.server.id=2
            database.include.list=%s
            offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore
            schema.history.internal=io.debezium.relational.history.MemorySchemaHistory
            schema.history.internal.store.only.captured.databases.ddl=true
            driver.yearIsDateType=false
            bigint.unsigned.handling.mode=precise
            poll.interval.ms=10
            provide.transaction.metadata=true
            enable.time.adjuster=false
            converter.schemas.enable=false""".formatted(
                        database.server().isMariaDb() ? "mariadb.MariaDbConnector" : "mysql.MySqlConnector",
                        database.server().port(),
                        database.name())));
        List<String> lines = new CopyOnWriteArrayList<>();
        CompletableFuture<Throwable> end = new CompletableFuture<>();
        try (DebeziumEngine<ChangeEvent<String, String>> debezium = DebeziumEngine.create(
                        io.debezium.engine.format.Json.class)
                .using(settings)
                .using((succeeded, message, error) -> end.complete(error))
                .notifying(event -> lines.add(event.value()))
                .build()) {
            new Thread(debezium).start();
            Cli.patiently()
                    .until(() ->
                            end.isDone() || lines.stream().anyMatch(line -> line.contains("\"snapshot\":\"last\"")));
            transaction.run();
            Cli.patiently().until(() -> end.isDone() || lines.stream().anyMatch(line -> line.contains("\"END\"")));
            assertThat(end.getNow(null)).doesNotThrowAnyException();
        }
        return Files.write(folder.resolve("events.jsonl"), lines);
    }

    private void insert(List<String[]> samples, int way) {
        database.execute("INSERT INTO zoo VALUES "
                + IntStream.range(0, 4)
                        .mapToObj(n -> samples.stream()
                                .map(sample -> part(sample, 2 * n + 1))
                                .collect(joining(", ", "(" + way + ", " + n + ", ", ")")))
                        .collect(joining(", ")));
    }

    private static String part(String[] sample, int index) {
        return index < sample.length ? sample[index] : "null";
    }

    @Test
    void whatIsNoValueFailsOnlyTheViewsThatReadIt() throws IOException {
        String odd = """
    SET sql_mode = 'ALLOW_INVALID_DATES';
    INSERT INTO odd (n, zero, part, leap, stamp, label, place) VALUES (%d, '0000-00-00', '2024-00-01 01:02:03.5', '2023-02-30', 0, 'unknown', POINT(1, 2))""";
        database.execute("""
    CREATE TABLE odd (n int, zero date, part datetime(3), leap date, stamp timestamp NULL, label enum('a'), place point,
      twice int AS (n * 2) STORED, thrice int AS (n * 3) VIRTUAL, hidden int DEFAULT 7 INVISIBLE);
    CREATE TABLE days (day date PRIMARY KEY); SET sql_mode = ''; INSERT INTO days VALUES ('0000-00-00')""");
        List<String> columns = List.of("zero", "part", "leap", "stamp", "label");
        String flow = "CREATE MATERIALIZED VIEW sound AS SELECT n, twice, hidden FROM odd;"
                + columns.stream()
                        .map(column -> "CREATE MATERIALIZED VIEW %1$s AS SELECT %1$s FROM odd;".formatted(column))
                        .collect(joining());
        Cli cli = new Cli(folder).withFlow(flow + "CREATE MATERIALIZED VIEW keyed AS SELECT count(*) AS n FROM days;");
        cli.call("run", cli.flow(), "--source", database.url(), "--until-idle").failedWith(ErrorCode.ROW_UNIDENTIFIED);
        assertThat(cli.status("keyed")).containsEntry("state", "failed");
        cli.withFlow(flow);
        database.execute(odd.formatted(1) + ";" + odd.formatted(2));

        cli.call("run", cli.flow(), "--source", database.url(), "--until-idle").failedWith(ErrorCode.VALUE_UNAVAILABLE);

        columns.forEach(column -> assertThat(cli.status(column)).containsEntry("state", "failed"));
        cli.call("verify", "sound", "--source", database.url()).succeeded();
        database.execute("DELETE FROM odd WHERE n = 1");
        cli.call("run", cli.flow(), "--source", database.url(), "--until-idle");
        assertThat(cli.jsonLines("show", "sound")).containsExactly(Map.of("n", 2, "twice", 4, "hidden", 7));
        assertThat(MySqlTransactionsTest.repairs(cli, "sound")).isEmpty();
    }
}
