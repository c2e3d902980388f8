package dev.lockstep.system.events;

import static dev.lockstep.system.events.KafkaSourceShop.TOLD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Revision;
import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.source.ChangeWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A recording of MySQL on a real broker gives what it gives in one file, with each form of transaction id. */
class KafkaSourceMysqlTest {
    private static final Path RECORDING =
            Path.of("../../connectors/sources/debezium-json/src/test/resources/recorded/mysql-shop.schemaless.jsonl");
    private static final String GTID = "[\\w-]{36}:(\\d+)";
    private static final String FLOW = """
            CREATE TABLE customers (id int PRIMARY KEY, name text);
            CREATE TABLE order_items (order_id bigint, line_no int, qty int, PRIMARY KEY (order_id, line_no));
            CREATE MATERIALIZED VIEW names AS SELECT * FROM customers;
            CREATE MATERIALIZED VIEW items AS SELECT * FROM order_items;
            """;

    enum Ids {
        MYSQL,
        MARIADB,
        /** Three members of a group take turns, each with a block of its own. */
        GROUP,
        PLACES;

        List<String> records() throws IOException {
            String text = Files.readString(RECORDING);
            return (switch (this) {
                        case MYSQL -> text;
                        case MARIADB -> text.replaceAll(GTID, "0-2-$1").replace("\"mysql\"", "\"mariadb\"");
                        case GROUP ->
                            Pattern.compile(GTID).matcher(text).replaceAll(gtid -> {
                                int number = Integer.parseInt(gtid.group(1));
                                return gtid.group().substring(0, 37) + (number % 3 * 1_000_000 + number / 3);
                            });
                        case PLACES ->
                            text.replaceAll(
                                            "\"gtid\":\"" + GTID + "\",(\"file\":\"[^\"]*\"),\"pos\":\\d+",
                                            "\"gtid\":null,$2,\"pos\":$1000")
                                    .replaceAll(GTID, "file=binlog.000001,pos=$1000");
                    })
                    .lines()
                    .toList();
        }
    }

    private final KafkaSourceShop shop = new KafkaSourceShop(2);
    private Cli cli;

    @BeforeEach
    void writeFlow(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow(FLOW);
    }

    @AfterEach
    void close() {
        shop.close();
    }

    private static List<Object> changes(Cli store, String view) {
        return store.revisions(view).stream().<Object>map(Revision::changes).toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "GROUP", "PLACES"})
    void withTruncatesRepeatsAndARebuild(Ids ids) throws IOException {
        List<String> records = ids.records();
        Cli reference = new Cli(Files.createDirectory(cli.folder().resolve("file"))).withFlow(FLOW);
        reference.catchUp(Files.write(reference.folder().resolve("events.jsonl"), records));
        int truncate = records.indexOf(records.stream()
                .filter(value -> value.contains("\"op\":\"t\""))
                .findFirst()
                .orElseThrow());

        shop.send(records.subList(0, truncate + 1));
        cli.catchUp(shop.url(), TOLD);
        assertThat(cli.jsonLines("show", "items")).isEmpty();
        shop.send(records.subList(truncate + 1, records.size()));
        shop.send(records.subList(truncate - 10, records.size()));
        cli.catchUp(shop.url(), TOLD);

        for (String view : List.of("names", "items")) {
            assertThat(changes(cli, view)).as(view).isEqualTo(changes(reference, view));
        }
        cli.call("rebuild", "items", "--source", shop.url()).succeeded();
        assertThat(cli.jsonLines("show", "items")).isEqualTo(reference.jsonLines("show", "items"));
    }

    @Test
    void aTruncateThatArrivesAfterTheNextEndStillGoesFirst() throws IOException {
        List<String> records = Ids.MYSQL.records();
        String insert = records.get(9);
        String truncate = insert.replace("\"op\":\"c\"", "\"op\":\"t\"")
                .replaceAll("\"transaction\":\\{[^}]*}", "\"transaction\":null")
                .replace(":49\"", ":48\"");
        shop.send(records.subList(0, 9));
        shop.send(records.subList(10, 11));
        try (Cli.Background engine = cli.follow(shop.url(), TOLD)) {
            cli.awaitRevision("names", 0);
            shop.send("customers", 0, truncate.getBytes(UTF_8));
            shop.send("customers", 0, insert.getBytes(UTF_8));
            cli.awaitRevision("names", 2);
            engine.stop().succeeded();
        }
        assertThat(cli.call("show", "names", "--format", "csv").out()).isEqualTo("id,name\n4,Dev\n");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "PLACES"})
    void aBinlogThatStartsAnewIsNotTakenForARepeat(Ids ids) throws IOException {
        List<String> records = ids.records();
        shop.send(records.subList(0, 14));
        cli.catchUp(shop.url(), TOLD);

        shop.send(records.subList(8, 11).stream()
                .map(value -> value.replace("\"ts_us\":17", "\"ts_us\":18"))
                .toList());

        assertThat(cli.call("run", cli.flow(), "--source", shop.url(), "--until-idle")
                        .failedWith(ErrorCode.EVENT_OUT_OF_ORDER)
                        .err())
                .contains("log has started anew");
    }

    @Test
    void aTruncateThatComesAfterItsTurnAndARestartStopsTheRun() throws IOException {
        List<String> records = Ids.MYSQL.records();
        shop.send(records.subList(0, 14));
        cli.catchUp(shop.url(), TOLD);

        shop.send(List.of(records.get(9)
                .replace("\"op\":\"c\"", "\"op\":\"t\"")
                .replaceAll("\"transaction\":\\{[^}]*}", "\"transaction\":null")
                .replace(":49\"", ":48\"")));

        cli.call("run", cli.flow(), "--source", shop.url(), "--until-idle").failedWith(ErrorCode.EVENT_OUT_OF_ORDER);
    }

    @Test
    void aPositionOfAnEarlierReleaseGoesOnAndLearnsOfADroppedTable() throws IOException {
        List<String> records = Ids.MYSQL.records();
        shop.send(records.subList(0, 14));
        cli.catchUp(shop.url(), TOLD);
        try (Engine engine =
                Engine.openOrCreate(cli.store(), Settings.inline(16 << 20, Clock.systemUTC(), notice -> {}))) {
            String position = engine.sourceContext().store().position().orElseThrow();
            ChangeWriter writer = engine.sourceContext().writer();
            writer.write(writer.newBatch()
                    .commit(null, null, position.replace("kafka2", "kafka1").replaceAll("#\\w+|:[^:]*$", "")));
            writer.flush();
        }

        shop.send(List.of(records.get(9)
                .replaceAll("^.*(\"source\":\\{[^}]*}).*$", "{\"ddl\":\"DROP TABLE order_items\",$1}")
                .replace(":49\"", ":48\"")));
        shop.send(records.subList(8, records.size()));
        cli.call("run", cli.flow(), "--source", shop.url(), "--until-idle").failedWith(ErrorCode.SCHEMA_CHANGED);

        Cli reference = new Cli(Files.createDirectory(cli.folder().resolve("file"))).withFlow(FLOW);
        reference.catchUp(RECORDING);
        assertThat(cli.jsonLines("show", "names")).isEqualTo(reference.jsonLines("show", "names"));
        assertThat(cli.status("items")).containsEntry("state", "failed");
    }

    @Test
    void theTransactionsOfAnotherServerAreNotTakenForRepeats() throws IOException {
        List<String> records = Ids.MYSQL.records();
        shop.send(records.subList(0, 11));
        cli.catchUp(shop.url(), TOLD);
        shop.send(records.subList(11, 14).stream()
                .map(value -> value.replaceAll(GTID, "00000000-0000-0000-0000-000000000002:1"))
                .toList());

        assertThat(cli.call("run", cli.flow(), "--source", shop.url(), "--until-idle")
                        .failedWith(ErrorCode.CONNECTOR_SETUP)
                        .err())
                .contains("another server");
    }

    /** A schema change record with the source block of a snapshot row. */
    private static String definition(List<String> records, String ddl) {
        return records.get(1).replaceAll("^.*(\"source\":\\{[^}]*}).*$", "{\"ddl\":\"" + ddl + "\",$1}");
    }

    @Test
    void aSnapshotsDefinitionDoesNotEndIt() throws IOException {
        List<String> records = Ids.MYSQL.records();
        shop.send(List.of(definition(
                records, "CREATE TABLE notes (id int, FOREIGN KEY (id) REFERENCES customers (id) ON DELETE CASCADE)")));
        shop.send(records.subList(0, 2));
        assertThat(cli.call(
                                "run",
                                cli.flow(),
                                "--source",
                                shop.url(),
                                "--until-idle",
                                "--debezium",
                                "skipped.operations=none")
                        .err())
                .contains("the snapshot waits");

        shop.send(records.subList(2, 8));
        cli.catchUp(shop.url(), TOLD);
        assertThat(cli.jsonLines("show", "names")).hasSize(3);
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "PLACES"})
    void aScaleThatTheSnapshotsDefinitionContradictsIsRefusedAtTheStartAndLater(Ids ids) throws IOException {
        List<String> records = ids.records();
        shop.send(List.of(
                definition(records, "CREATE TABLE order_items (order_id bigint, line_no int, price decimal(12,2))")));
        shop.send(records);
        String flow = """
                CREATE TABLE order_items (order_id bigint, line_no int, price numeric(12,%d), PRIMARY KEY (order_id, line_no));
                CREATE MATERIALIZED VIEW total AS SELECT sum(price) AS total FROM order_items;
                """;
        Object[] run = {
            "run",
            cli.flow(),
            "--source",
            shop.url(),
            "--until-idle",
            "--replace",
            "--debezium",
            "skipped.operations=none"
        };

        assertThat(cli.withFlow(flow.formatted(3))
                        .call(run)
                        .failedWith(ErrorCode.VALUE_INVALID)
                        .err())
                .contains("CREATE TABLE has numeric(12,2)");
        cli.withFlow(flow.formatted(2)).call(run).succeeded();
        Cli reference = new Cli(Files.createDirectory(cli.folder().resolve("file"))).withFlow(flow.formatted(2));
        reference.catchUp(RECORDING);
        assertThat(changes(cli, "total")).isEqualTo(changes(reference, "total"));

        assertThat(cli.withFlow(flow.formatted(3)).call(run).err()).contains("CREATE TABLE has numeric(12,2)");
        assertThat(cli.jsonLines("show", "total")).isEqualTo(reference.jsonLines("show", "total"));
    }
}
