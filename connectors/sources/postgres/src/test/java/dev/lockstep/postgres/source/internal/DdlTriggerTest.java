package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.postgres.source.internal.catalog.DdlTrigger;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The event trigger places DDL in the log, so the backlog before it is stored. */
class DdlTriggerTest {
    private static final String TABLES = """
            CREATE TABLE parted (id int PRIMARY KEY, n int) PARTITION BY LIST (id);
            CREATE TABLE one PARTITION OF parted FOR VALUES IN (1); CREATE TABLE two PARTITION OF parted FOR VALUES IN (2);
            CREATE TABLE other (id int PRIMARY KEY);
            CREATE TABLE staged (LIKE parted INCLUDING ALL); INSERT INTO staged VALUES (3, 30); INSERT INTO parted VALUES (2, 20);""";

    @RegisterExtension
    final Rig rig = new Rig();

    /** The trigger counts only once the transactions that are older than it have ended, in any database of the server. */
    private MemoryStore capture() {
        rig.execute(TABLES + DdlTrigger.script());
        Rig.eventually(() -> assertThat(rig.source().catalog().orElseThrow().optionalScripts())
                .isEmpty());
        return rig.capture("parted", "other");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            2 | SET session_replication_role = replica & ALTER TABLE parted ALTER n TYPE int USING n * 2
            2 | DROP TABLE two
            2 | ALTER TABLE parted DETACH PARTITION two CONCURRENTLY
            2 | ALTER TABLE parted ATTACH PARTITION staged FOR VALUES IN (3); INSERT INTO other VALUES (2); DROP TABLE staged
            2 | ALTER TABLE two SET UNLOGGED; UPDATE two SET n = 0; ALTER TABLE two SET LOGGED; TRUNCATE two
            1 | ALTER EVENT TRIGGER lockstep_sql_drop DISABLE; DROP TABLE two; ALTER EVENT TRIGGER lockstep_sql_drop ENABLE ALWAYS
            """)
    void aRepairBeginsAtItsDdlUnlessTheTriggerWasOff(int versionsBefore, String steps) {
        MemoryStore store = capture();
        rig.execute(
                "CREATE INDEX ON parted (n); CREATE TABLE unrelated (); DROP TABLE unrelated; INSERT INTO parted VALUES (1, 10)");
        Stream.of(steps.split(";", -1)).forEach(step -> rig.execute(step.replace('&', ';')));
        rig.execute("INSERT INTO other VALUES (1)");

        rig.assertMirrored(rig.catchUp(store));

        assertThat(store.repairs).allMatch(repair -> repair.table() == 0);
        assertThat(store.repairs.get(0).versions()).isEqualTo(versionsBefore);
    }

    @Test
    void theStepsThatPrepareASwapLoseNoVersion() {
        MemoryStore store = capture();
        Stream.of(
                        "ALTER TABLE other ADD big_id bigint",
                        "INSERT INTO other VALUES (1, 10)",
                        "CREATE UNIQUE INDEX ON other (big_id); ALTER TABLE other ALTER big_id SET NOT NULL",
                        "INSERT INTO other VALUES (2, 20)",
                        "ALTER TABLE other DROP id, ADD PRIMARY KEY (big_id); ALTER TABLE other RENAME big_id TO id",
                        "INSERT INTO other VALUES (30)")
                .forEach(rig::execute);

        rig.assertMirrored(rig.catchUp(store));

        assertThat(store.repairs).map(MemoryStore.Repair::versions).containsExactly(3);
    }

    @Test
    void itIsNoticedLaterTellsOnlyOidsAndFailsNoStatement() {
        rig.execute(TABLES);
        MemoryStore store = rig.capture("other");
        rig.execute(DdlTrigger.script());
        Rig.eventually(() -> assertThat(
                        TableOrigin.of(rig.catchUp(store).tables().get(0)).trigger())
                .isNotEqualTo(DdlTrigger.ABSENT));

        String role = rig.database.name() + "_app";
        rig.execute("SELECT pg_create_logical_replication_slot('" + role + "', 'test_decoding')");
        rig.execute("""
                CREATE ROLE %1$s; CREATE SCHEMA app AUTHORIZATION %1$s;
                SET ROLE %1$s; SET search_path = app;
                CREATE TABLE secrets (word text DEFAULT 'hunter2'); ALTER TABLE secrets ALTER word TYPE text USING 'hunter3';
                CREATE TEMP TABLE scratch (n int); DROP TABLE scratch, secrets;
                SELECT pg_logical_emit_message(true, 'lockstep_ddl', 't99999999999999999999 u:: *')""".formatted(role));
        List<String> messages = rig.database.column("""
                SELECT substring(data FROM 'content:(.*)') FROM pg_logical_slot_get_changes('%s', NULL, NULL)
                WHERE data LIKE 'message:%%'""".formatted(role));
        rig.execute("SELECT pg_drop_replication_slot('" + role + "')");

        assertThat(messages).hasSize(4).allMatch(content -> content.matches("[ctu\\d: *]+"));
        assertThat(rig.catchUp(store).repairs).isEmpty();
    }
}
