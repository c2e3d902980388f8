package dev.lockstep.system.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Bank;
import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A view gets other columns, and its table keeps what the user has built on it. */
class PostgresSinkColumnsTest {
    private static final String READERS = """
            SELECT concat_ws(' ', relname, relowner::regrole, reloptions, obj_description(oid),
                             (SELECT array_agg(item::text ORDER BY item::text) FROM unnest(coalesce(relacl, acldefault('r', relowner))) item),
                             (SELECT array_agg((attname, attacl::text, col_description(c.oid, attnum))) FROM pg_attribute WHERE attrelid = c.oid))
            FROM pg_class c WHERE relname IN ('report', 'Top ?') ORDER BY 1""";

    private final Bank bank = new Bank(0);
    private final ScratchDatabase database = bank.database();
    private Cli cli;

    @BeforeEach
    void load(@TempDir Path folder) throws Exception {
        cli = new Cli(folder);
        database.execute("""
                CREATE TABLE items (id int PRIMARY KEY, label text, secret text, n int);
                INSERT INTO items VALUES (1, 'a', 'x', 10), (2, 'b', 'y', 20)""");
        become("SELECT id, label::varchar(5), n FROM items");
        database.execute("""
                GRANT SELECT ON lockstep.v TO pg_monitor;
                GRANT SELECT (label) ON lockstep.v TO pg_signal_backend;
                CREATE INDEX mine ON lockstep.v (label)""");
    }

    @AfterEach
    void end() {
        bank.close();
    }

    private Cli.Result run(String query) throws IOException {
        cli.withFlow("CREATE MATERIALIZED VIEW v AS " + query + "; CREATE MATERIALIZED VIEW whole AS TABLE items;");
        return cli.call("run", cli.flow(), "--source", bank.url(), "--until-idle", "--replace", "--sink", bank.url());
    }

    /** The table has the query's rows and types, also after a change that comes as a delta. */
    private void become(String query) throws IOException, SQLException {
        run(query).succeeded();
        database.execute(
                "UPDATE items SET n = n + 1; INSERT INTO items SELECT max(id) + 1, 'c' || max(id), 'z', 0 FROM items");
        assertThat(run(query).succeeded().err()).doesNotContain("sink postgres");
        assertThat(bank.answer("TABLE lockstep.v")).containsExactlyInAnyOrderElementsOf(bank.answer(query));
        database.execute("CREATE TABLE expected AS " + query);
        assertThat(columnsOf("lockstep.v")).isEqualTo(columnsOf("expected"));
        database.execute("DROP TABLE expected");
    }

    private List<String> columnsOf(String table) {
        return database.column(
                "SELECT attname || ' ' || format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = '" + table
                        + "'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attname");
    }

    private void assertKeepsGrantsAndIndexOn(String column) {
        assertThat(database.column("""
                SELECT concat_ws(' ', has_table_privilege('pg_monitor', 'lockstep.v', 'SELECT'),
                    has_column_privilege('pg_signal_backend', 'lockstep.v', '%s', 'SELECT'),
                    pg_get_indexdef('lockstep.mine'::regclass, 1, true))""".formatted(column))).containsExactly("t t " + column);
    }

    @Test
    void columnsAreAddedRetypedRenamedAndDropped() throws Exception {
        become("SELECT id, n * 2 AS twice, label::varchar(50), n::bigint FROM items");
        assertKeepsGrantsAndIndexOn("label");

        database.execute("CREATE VIEW report AS SELECT label FROM lockstep.v");
        become("SELECT id::text, label AS title, to_json(n) AS n FROM items");
        assertKeepsGrantsAndIndexOn("title");
        assertThat(database.column("TABLE report"))
                .containsExactlyInAnyOrderElementsOf(database.column("SELECT label FROM items"));

        become("SELECT label AS title, count(*) FROM items GROUP BY label");
        assertKeepsGrantsAndIndexOn("title");
    }

    @Test
    void anotherColumnInThePlaceOfOneGetsNoneOfItsGrants() throws Exception {
        become("SELECT id, secret::varchar(5), n FROM items");
        assertThat(database.column(
                        "SELECT has_column_privilege('pg_signal_backend', 'lockstep.v', 'secret', 'SELECT')"))
                .containsExactly("f");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CASE id WHEN 2 THEN secret ELSE label END",
                "CASE id WHEN 1 THEN 'b' WHEN 2 THEN 'a' ELSE label END"
            })
    void norDoesOneThatHasSomeOfItsValues(String value) throws Exception {
        become("SELECT id, (" + value + ")::varchar(5) AS secret, n FROM items");
        assertThat(database.column(
                        "SELECT has_column_privilege('pg_signal_backend', 'lockstep.v', 'secret', 'SELECT')"))
                .containsExactly("f");
    }

    @Test
    void aViewOfTheUsersNeverReadsAnotherColumnInThePlaceOfItsOwn() throws Exception {
        database.execute("CREATE VIEW report AS SELECT n FROM lockstep.v WHERE id = 2");
        String doubled = "SELECT id, label::varchar(5), n * id AS m FROM items";
        assertThat(run(doubled).failedWith(ErrorCode.SINK_VIEW_FAILED).err()).contains("view report");
        assertThat(database.column("TABLE report")).containsExactly("21");

        database.execute("ALTER TABLE lockstep.v RENAME n TO m");
        run(doubled).succeeded();
        assertThat(database.column("TABLE report")).containsExactly("42");
    }

    @Test
    void aColumnWithoutReadersKeepsItsIndexWhateverItsValues() throws Exception {
        database.execute("CREATE INDEX of_n ON lockstep.v (n)");
        become("SELECT id, label::varchar(5), n + 100 AS m FROM items");
        assertThat(database.column("SELECT pg_get_indexdef('lockstep.of_n'::regclass, 1, true)"))
                .containsExactly("m");
    }

    @Test
    void aDeferredForeignKeyLetsColumnsComeAndGo() throws Exception {
        database.execute("""
                CREATE TABLE notes (id int REFERENCES lockstep.v (id) DEFERRABLE INITIALLY DEFERRED);
                INSERT INTO notes VALUES (1)""");
        become("SELECT id, label::varchar(5) AS title, secret FROM items");
        assertKeepsGrantsAndIndexOn("title");
        assertThat(database.column("TABLE notes")).containsExactly("1");
    }

    @Test
    void viewsOnAWiderColumnWidenWithIt() throws Exception {
        database.execute("""
                CREATE VIEW report WITH (security_barrier) AS SELECT id, label FROM lockstep.v WHERE NOT '{}'::jsonb ? label;
                CREATE VIEW "Top ?" AS SELECT max(r.label) FROM report r JOIN lockstep.v USING (id);
                ALTER VIEW report OWNER TO pg_monitor;
                GRANT SELECT ON report TO pg_read_all_stats WITH GRANT OPTION;
                GRANT SELECT (id) ON report TO PUBLIC;
                COMMENT ON VIEW report IS 'it''s ours'; COMMENT ON COLUMN report.label IS 'shown';
                ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO pg_read_all_settings;
                UPDATE items SET label = 'much longer' WHERE id = 1""");
        List<String> before = database.column(READERS);

        become("SELECT id, label::varchar(50), n FROM items");

        assertKeepsGrantsAndIndexOn("label");
        assertThat(database.column("TABLE \"Top ?\"")).containsExactly("much longer");
        assertThat(database.column(READERS)).hasSize(2).isEqualTo(before);
    }

    @Test
    void aViewThatTheNewTypeDoesNotSuitIsNamedAndStays() throws Exception {
        database.execute("CREATE VIEW report AS SELECT n + 1 FROM lockstep.v WHERE id = 1");
        assertThat(run("SELECT id, label::varchar(5), n::text FROM items")
                        .failedWith(ErrorCode.SINK_VIEW_FAILED)
                        .err())
                .contains("the view report");
        assertThat(database.column("TABLE report")).containsExactly("12");
    }

    @Test
    void whatIsInTheWayStaysAndFailsOnlyThatTable() throws Exception {
        String wider = "SELECT id, label, n FROM items";
        for (String[] obstacle : new String[][] {
            {"CREATE MATERIALIZED VIEW frozen AS TABLE lockstep.v", "frozen", "DROP MATERIALIZED VIEW frozen"},
            {
                "CREATE FUNCTION later() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';"
                        + " CREATE CONSTRAINT TRIGGER later AFTER DELETE ON lockstep.v INITIALLY DEFERRED"
                        + " FOR EACH ROW EXECUTE FUNCTION later()",
                "pending trigger events",
                "DROP TRIGGER later ON lockstep.v"
            },
            {
                "ALTER TABLE lockstep.v ADD UNIQUE (id); CREATE TABLE notes (id int REFERENCES lockstep.v (id) ON DELETE CASCADE)",
                "notes_id_fkey",
                "DROP TABLE notes"
            }
        }) {
            database.execute(obstacle[0] + "; UPDATE items SET n = n + 1");
            assertThat(run(wider).failedWith(ErrorCode.SINK_VIEW_FAILED).err()).contains(obstacle[1]);
            assertThat(database.column("SELECT view || ' ' || state FROM lockstep._lockstep_positions"))
                    .containsExactlyInAnyOrder("v failed", "whole running");
            assertThat(bank.answer("TABLE lockstep.whole"))
                    .containsExactlyInAnyOrderElementsOf(bank.answer("TABLE items"));
            database.execute(obstacle[2]);
        }
        become(wider);
        assertKeepsGrantsAndIndexOn("label");
    }
}
