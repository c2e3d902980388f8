package dev.lockstep.system.events;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.testing.ScratchMySql;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a real MariaDB changes with no event, as a real Debezium reports it, from a file and from topics. */
class UnloggedChangesTest {
    private static final String TABLES = """
            CREATE TABLE kept (id int PRIMARY KEY);
            CREATE TABLE deduplicated (id int PRIMARY KEY, n int);
            CREATE TABLE emptied (id int PRIMARY KEY);
            CREATE TABLE dropped (id int PRIMARY KEY);
            CREATE TABLE priced (id int PRIMARY KEY, price decimal(6,3), note varchar(5));
            CREATE TABLE agent (id int PRIMARY KEY);
            CREATE TABLE ticket (id int PRIMARY KEY, agent_id int, q int %s);
            CREATE TABLE shift (id int PRIMARY KEY, agent_id int %s);
            """;
    private static final String DECLARED = TABLES.formatted(
            ", FOREIGN KEY (agent_id) REFERENCES agent (id) ON DELETE SET NULL",
            ", FOREIGN KEY (agent_id) REFERENCES agent (id) ON DELETE CASCADE");
    private static final Map<String, String> QUERIES = Map.of(
            "of_kept", "SELECT id FROM kept",
            "of_deduplicated", "SELECT id FROM deduplicated",
            "of_emptied", "SELECT id FROM emptied",
            "of_dropped", "SELECT id FROM dropped",
            "prices", "SELECT price FROM priced",
            "notes", "SELECT note FROM priced",
            "amounts", "SELECT q FROM ticket",
            "owners", "SELECT agent_id FROM ticket",
            "shifts", "SELECT id FROM shift");
    private static final String VIEWS = QUERIES.entrySet().stream()
            .map(view -> "CREATE MATERIALIZED VIEW " + view.getKey() + " AS " + view.getValue() + ";")
            .collect(Collectors.joining());

    private static final List<String> RECORDS = new CopyOnWriteArrayList<>();
    private static final List<String> SECOND_SNAPSHOT = new CopyOnWriteArrayList<>();
    private static ScratchMySql.Database database;

    private Cli cli;

    @BeforeAll
    static void record() throws IOException {
        database = ScratchMySql.shared().createDatabase();
        database.execute(DECLARED + """
                INSERT INTO kept VALUES (1); INSERT INTO deduplicated VALUES (1, 7), (2, 7); INSERT INTO emptied VALUES (1);
                INSERT INTO dropped VALUES (1); INSERT INTO priced VALUES (1, 1.255, 'a'); INSERT INTO agent VALUES (2);
                INSERT INTO ticket VALUES (1, 2, 1); INSERT INTO shift VALUES (1, 2)""");
        record(RECORDS, """
                INSERT INTO kept VALUES (2);
                CREATE TABLE stranger (id int); RENAME TABLE stranger TO other; DROP TABLE other;
                ALTER TABLE kept ADD extra int, ADD INDEX (extra);
                ALTER IGNORE TABLE deduplicated ADD UNIQUE (n);
                SET STATEMENT lock_wait_timeout = 5 FOR TRUNCATE emptied;
                DROP TABLE dropped;
                ALTER TABLE priced MODIFY price decimal(6,1), MODIFY note varchar(50);
                DELETE FROM agent;
                UPDATE ticket SET q = 2;
                INSERT INTO shift VALUES (1, NULL);
                INSERT INTO kept (id) VALUES (3)""");
        record(SECOND_SNAPSHOT, "INSERT INTO kept (id) VALUES (4)");
    }

    /** Takes a snapshot, and then follows a script that ends with an insert into {@code kept}. */
    private static void record(List<String> records, String script) throws IOException {
        Properties connector = new Properties();
        connector.load(new StringReader("""
                name=unlogged
                topic.prefix=db
                connector.class=io.debezium.connector.mariadb.MariaDbConnector
                offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore
                schema.history.internal=io.debezium.relational.history.MemorySchemaHistory
                database.hostname=127.0.0.1
                database.port=%d
                database.user=root
                database.server.id=4242
                database.include.list=%s
                provide.transaction.metadata=true
                skipped.operations=none
                converter.schemas.enable=false
                poll.interval.ms=20
                """.formatted(database.server().port(), database.name())));
        AtomicReference<Throwable> failure = new AtomicReference<>();
        try (DebeziumEngine<ChangeEvent<String, String>> debezium = DebeziumEngine.create(
                        io.debezium.engine.format.Json.class)
                .using(connector)
                .using((succeeded, message, error) -> failure.set(error))
                .notifying(event -> records.add(String.valueOf(event.value())))
                .build()) {
            new Thread(debezium).start();
            await(records, failure, "\"snapshot\":\"last\"", 1);
            database.execute(script);
            await(
                    records,
                    failure,
                    "\"data_collection\":\"" + database.name() + ".kept\"",
                    script.split("INTO kept", -1).length - 1);
        }
    }

    private static void await(List<String> records, AtomicReference<Throwable> failure, String text, int count) {
        Cli.patiently().until(() -> {
            assertThat(failure.get()).doesNotThrowAnyException();
            return records.stream().filter(each -> each.contains(text)).count() >= count;
        });
    }

    @BeforeEach
    void useFolder(@TempDir Path folder) {
        cli = new Cli(folder);
    }

    private Path file(List<String> records) throws IOException {
        return Files.write(cli.folder().resolve("events.jsonl"), records);
    }

    private Cli.Result run(String flow, Object source, String... options) throws IOException {
        return cli.withFlow(flow)
                .call(Stream.concat(
                                Stream.of("run", cli.flow(), "--source", source, "--until-idle", KafkaSourceShop.TOLD),
                                Stream.of(options))
                        .toArray());
    }

    private void assertAsOnServer(String... views) {
        for (String view : views) {
            assertThat(cli.status(view)).as(view).doesNotContainEntry("state", "failed");
            assertThat(cli.call("show", view, "--format", "csv")
                            .succeeded()
                            .out()
                            .lines()
                            .skip(1))
                    .as(view)
                    .containsExactlyInAnyOrderElementsOf(
                            database.column(QUERIES.get(view) + (view.equals("of_kept") ? " WHERE id < 4" : "")));
        }
    }

    private void assertFailed(String view, String cause) {
        assertThat(cli.status(view))
                .as(view)
                .containsEntry("state", "failed")
                .asString()
                .contains(cause);
    }

    @ParameterizedTest
    @CsvSource({"file, flow", "file, records", "file, nowhere", "topics, flow", "topics, records", "topics, nowhere"})
    void onlyTheViewsThatReadWhatHasChangedStop(String source, String foreignKeysIn) throws IOException {
        boolean isHidden = foreignKeysIn.equals("nowhere");
        List<String> records = RECORDS.stream()
                .filter(each -> !(isHidden && each.contains("FOREIGN KEY")))
                .toList();
        try (KafkaSourceShop shop = new KafkaSourceShop(1)) {
            if (source.equals("topics")) {
                shop.send(records);
            }
            Cli.Result result = run(
                    (foreignKeysIn.equals("flow") ? DECLARED : TABLES.formatted("", "")) + VIEWS,
                    source.equals("file") ? file(records) : shop.url());
            assertThat(result.status()).as(result.err()).isEqualTo(3);

            assertAsOnServer("of_kept", "of_emptied", "notes", "amounts");
            assertFailed("of_deduplicated", "ALTER IGNORE");
            assertFailed("of_dropped", "dropped");
            assertFailed("prices", "converted price");
            assertFailed("owners", "cascade");
            assertFailed("shifts", isHidden ? "ROW_DUPLICATED" : "cascade");

            // Reading the same events again cannot bring what they lack.
            for (String view : List.of("of_deduplicated", "prices", "owners", "shifts")) {
                Cli.Result rebuilt =
                        cli.call("rebuild", view, "--source", source.equals("file") ? file(records) : shop.url());
                assertThat(rebuilt.status()).as(view + ": " + rebuilt.err()).isIn(2, 3);
                assertThat(cli.status(view)).as(view).containsEntry("state", "failed");
            }
            assertAsOnServer("notes", "amounts");
        }
    }

    @Test
    void aDeclaredCascadeStopsNothingBeforeItsParentLosesARow() throws IOException {
        List<String> before = RECORDS.stream()
                .takeWhile(each -> !each.contains("ALTER IGNORE"))
                .toList();

        run(DECLARED + VIEWS, file(before)).succeeded();
    }

    @Test
    void aFlowMayAcceptItsCascades() throws IOException {
        run("SET lockstep.ignore_cascades = on;" + DECLARED + VIEWS, file(RECORDS));

        assertThat(cli.jsonLines("show", "owners")).containsExactly(Collections.singletonMap("agent_id", null));
        assertAsOnServer("amounts", "shifts");
    }

    @Test
    void aPromisedSnapshotRepairsWhatAStatementHasChanged() throws IOException {
        String flow = "CREATE TABLE kept (id int PRIMARY KEY); CREATE TABLE deduplicated (id int PRIMARY KEY);"
                + "CREATE MATERIALIZED VIEW of_kept AS SELECT id FROM kept;"
                + "CREATE MATERIALIZED VIEW of_deduplicated AS SELECT id FROM deduplicated;";
        for (int runs = 0; runs < 2; runs++) {
            assertThat(run(flow, file(RECORDS), "--debezium=snapshot.mode=always")
                            .err())
                    .contains("wait for the snapshot");
            assertThat(cli.status("of_deduplicated")).containsEntry("state", "repairing");
            assertAsOnServer("of_kept");
        }

        run(
                        flow,
                        file(Stream.concat(RECORDS.stream(), SECOND_SNAPSHOT.stream())
                                .toList()),
                        "--debezium=snapshot.mode=always")
                .succeeded();

        assertAsOnServer("of_deduplicated");
        assertThat(cli.revisions("of_deduplicated"))
                .filteredOn(revision -> revision.commit().get("repair") != null)
                .singleElement()
                .satisfies(repair -> assertThat(repair.side("before")).containsExactly(Map.of("id", 2)));
        assertThat(cli.jsonLines("show", "of_kept")).hasSize(4);
    }
}
