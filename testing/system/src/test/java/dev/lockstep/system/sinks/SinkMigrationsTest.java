package dev.lockstep.system.sinks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.Attachment;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Row;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.ViewReader;
import dev.lockstep.kafka.consumer.KafkaViews;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The source's table is migrated, and the sinks follow it with no command and no new load. */
class SinkMigrationsTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String USERS_OBJECTS = """
            SELECT concat_ws(' ', tgname, tgenabled, tgattr, obj_description(oid)) FROM pg_trigger WHERE tgname IN ('audit', 'idle')
            UNION ALL SELECT concat_ws(' ', policyname, permissive, roles, cmd) FROM pg_policies
            UNION ALL SELECT concat_ws(' ', relname, relacl) FROM pg_class WHERE oid::regclass::text IN ('lockstep.v', 'report', 'lockstep.mine')
            ORDER BY 1""";

    private final ScratchDatabase shop = ScratchPostgres.shared().createDatabase();
    private final ScratchDatabase reports = ScratchPostgres.shared().createDatabase();
    private final List<String> notices = new CopyOnWriteArrayList<>();
    private FlowEngine engine;

    @BeforeEach
    void start(@TempDir Path folder) {
        shop.execute("""
                CREATE TYPE state AS ENUM ('new', 'paid');
                CREATE TABLE orders (id int PRIMARY KEY, code varchar(5) NOT NULL, state state NOT NULL, total numeric(6,2));
                CREATE TABLE others (id int PRIMARY KEY);
                INSERT INTO orders VALUES (1, 'a', 'new', 1.5), (2, 'b', 'paid', 2.25), (3, 'c', 'new', NULL)""");
        engine = FlowEngine.at(folder).notices(notices::add).open();
        engine.attach(shop.url());
        engine.activate("""
                CREATE MATERIALIZED VIEW v AS TABLE orders;
                CREATE MATERIALIZED VIEW totals AS SELECT id, total FROM orders;
                CREATE MATERIALIZED VIEW w AS TABLE others""");
        engine.publishTo(reports.url());
        awaitRows("lockstep");
    }

    @AfterEach
    void stop() {
        engine.close();
        shop.execute("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots"
                + " WHERE database = current_database() AND NOT active");
    }

    private static ConditionFactory patiently() {
        return await().atMost(PATIENCE).pollInterval(Duration.ofMillis(20)).ignoreExceptions();
    }

    private void awaitRows(String schema) {
        patiently()
                .untilAsserted(() -> assertThat(reports.column("SELECT t::text FROM " + schema + ".v t"))
                        .as("after %s", notices)
                        .containsExactlyInAnyOrderElementsOf(shop.column("SELECT t::text FROM orders t")));
    }

    /** The statements are separate transactions, and the last changes a row. */
    private void migrate(String... statements) {
        List.of(statements).forEach(shop::execute);
        awaitRows("lockstep");
    }

    private static List<String> typesOf(ScratchDatabase database, String table) {
        return database.column("SELECT replace(format_type(atttypid, atttypmod), 'state', 'text') FROM pg_attribute"
                + " WHERE attrelid = '" + table + "'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum");
    }

    @Test
    void tablesAndTopicsFollowLiveAndFromBehind() {
        String topics = "kafka://" + ScratchKafka.shared().bootstrap() + "/" + shop.name();
        String late = reports.url() + "?schema=late";
        ViewReader reader = KafkaViews.reader(topics, "v", new Properties());
        List<Row> copy = new ArrayList<>();
        Position position;
        try (Attachment table = engine.publishTo(late);
                Attachment topic = engine.publishTo(topics);
                RelationalRevision basis = reader.newest(PATIENCE).orElseThrow()) {
            awaitRows("late");
            basis.rows().forEach(copy::add);
            position = basis.manifest().position();
        }
        reports.execute("""
                CREATE TABLE written (id bigint);
                CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN INSERT INTO written VALUES (coalesce(NEW.id, OLD.id)); RETURN NULL; END';
                CREATE TRIGGER audit AFTER INSERT OR DELETE OR UPDATE OF id, code ON lockstep.v FOR EACH ROW EXECUTE FUNCTION note();
                CREATE TRIGGER idle AFTER UPDATE ON lockstep.v FOR EACH ROW WHEN (NEW.code <> '') EXECUTE FUNCTION note();
                ALTER TABLE lockstep.v DISABLE TRIGGER idle; COMMENT ON TRIGGER idle ON lockstep.v IS 'it''s off';
                CREATE POLICY own ON lockstep.v AS RESTRICTIVE FOR SELECT TO pg_monitor USING (id > 0 AND code <> '?');
                CREATE VIEW report AS SELECT id, code FROM lockstep.v;
                CREATE INDEX mine ON lockstep.v (code);
                GRANT SELECT ON lockstep.v, report TO pg_monitor""");
        List<String> objects = reports.column(USERS_OBJECTS);

        migrate(
                "ALTER TABLE orders ALTER code TYPE varchar(20)",
                "UPDATE orders SET code = 'much longer' WHERE id = 1");
        migrate("ALTER TABLE orders ALTER id TYPE bigint", "INSERT INTO orders VALUES (5000000000, 'd', 'new', 4)");
        migrate("ALTER TYPE state ADD VALUE 'held' BEFORE 'paid'", "UPDATE orders SET state = 'held' WHERE id = 1");
        migrate("ALTER TYPE state RENAME VALUE 'paid' TO 'settled'", "UPDATE orders SET total = 7 WHERE id = 1");
        migrate("ALTER TABLE orders ALTER state DROP NOT NULL", "UPDATE orders SET state = NULL WHERE id = 1");
        migrate(
                "ALTER TABLE orders DROP CONSTRAINT orders_pkey, ADD PRIMARY KEY (code)",
                "INSERT INTO orders VALUES (1, 'e', 'new', 5)");
        assertThat(reports.column("TABLE written"))
                .as("row 3 has never changed")
                .contains("1", "2")
                .doesNotContain("3");
        reports.execute("TRUNCATE written");
        migrate(
                "ALTER TABLE orders ALTER total TYPE numeric(9,3) USING total + CASE id WHEN 2 THEN 0.001 ELSE 0 END",
                "UPDATE orders SET total = 0.125 WHERE code = 'e'");
        assertThat(reports.column("TABLE written"))
                .as("a greater scale alone writes no row")
                .containsExactlyInAnyOrder("1", "2");

        assertThat(reports.column(USERS_OBJECTS)).hasSize(6).isEqualTo(objects);
        assertThat(reports.column("SELECT max(id) FROM report")).containsExactly("5000000000");
        engine.publishTo(late);
        engine.publishTo(topics);
        awaitRows("late");
        assertThat(typesOf(reports, "lockstep.v"))
                .isEqualTo(typesOf(reports, "late.v"))
                .isEqualTo(typesOf(shop, "orders"));
        assertThat(reports.column("SELECT t::text FROM late.totals t"))
                .containsExactlyInAnyOrderElementsOf(shop.column("SELECT (id, total)::text FROM orders"));
        try (reader) {
            while (copy.stream()
                    .noneMatch(row -> String.valueOf(row.get("total")).equals("0.125"))) {
                Next.Delta delta = (Next.Delta) reader.next(position, PATIENCE);
                for (RowChange change : delta.changes()) {
                    assertThat(change.before() == null || copy.remove(change.before()))
                            .as("%s", change)
                            .isTrue();
                    if (change.after() != null) {
                        copy.add(change.after());
                    }
                }
                position = delta.manifest().position();
            }
        }
        assertThat(copy)
                .map(Row::toJson)
                .containsExactlyInAnyOrderElementsOf(shop.column("SELECT row_to_json(t) FROM orders t"));
        assertThat(notices).noneMatch(notice -> notice.contains("again") && notice.startsWith("sink"));
    }

    @Test
    void whatIsInTheWayHoldsOneTableWhichThenGoesOnFromItsPosition() throws SQLException {
        reports.execute("CREATE MATERIALIZED VIEW frozen AS SELECT code FROM lockstep.v");
        String untouched = "SELECT xmin FROM lockstep.v WHERE id = 3";
        List<String> writer = reports.column(untouched);
        shop.execute("ALTER TABLE orders ALTER code TYPE varchar(20)");
        shop.execute("UPDATE orders SET code = 'much longer' WHERE id = 1; INSERT INTO others VALUES (1)");

        patiently().untilAsserted(() -> {
            assertThat(reports.column(
                            "SELECT state || ' ' || error FROM lockstep._lockstep_positions WHERE view = 'v'"))
                    .singleElement()
                    .asString()
                    .contains("failed SINK_VIEW_FAILED", "new columns", "materialized view frozen");
            assertThat(reports.column("TABLE lockstep.w")).containsExactly("1");
        });
        assertThat(reports.column("TABLE frozen")).containsExactlyInAnyOrder("a", "b", "c");
        reports.execute("DROP MATERIALIZED VIEW frozen");
        awaitRows("lockstep");

        // A column that holds the new values is not altered, so neither a materialized view nor a reader is in the way.
        reports.execute("CREATE MATERIALIZED VIEW frozen AS TABLE lockstep.v");
        try (Connection reader = reports.connect();
                Statement statement = reader.createStatement()) {
            statement.execute("BEGIN; TABLE lockstep.v");
            migrate(
                    "ALTER TABLE orders ALTER code TYPE varchar(12)",
                    "UPDATE orders SET code = 'shorter' WHERE id = 1");
            migrate("ALTER TYPE state ADD VALUE 'held' BEFORE 'new'", "UPDATE orders SET state = 'held' WHERE id = 2");
        }
        assertThat(reports.column(untouched)).isEqualTo(writer);
    }
}
