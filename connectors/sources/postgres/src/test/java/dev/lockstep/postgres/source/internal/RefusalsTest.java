package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What cannot be captured is refused before anything is created, and each remedy works as printed. */
class RefusalsTest {
    @RegisterExtension
    final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE \"T\" (n int)",
                "CREATE TABLE \"T\" (n int PRIMARY KEY DEFERRABLE)",
                "CREATE TABLE \"T\" (n int PRIMARY KEY); ALTER TABLE \"T\" REPLICA IDENTITY NOTHING",
                "CREATE TABLE \"T\" (n int NOT NULL); CREATE UNIQUE INDEX i ON \"T\" (n);"
                        + " ALTER TABLE \"T\" REPLICA IDENTITY USING INDEX i; DROP INDEX i"
            })
    void aTableWhoseUpdatesWouldFailIsNotPublished(String definition) {
        rig.execute(definition + "; INSERT INTO \"T\" VALUES (1)");
        MemoryStore store = rig.store("T");
        LockstepException refusal = Rig.refusal(ErrorCode.REPLICA_IDENTITY_MISSING, () -> rig.catchUp(store));
        assertThat(rig.attachments()).isEmpty();

        rig.execute(refusal.facts().get(Fact.REMEDY));
        rig.assertMirrored(rig.catchUp(store));
        assertThat(rig.database.column("UPDATE \"T\" SET n = 2 RETURNING n")).containsExactly("2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a view      | CREATE VIEW t AS SELECT 1 AS n
            a view      | CREATE MATERIALIZED VIEW t AS SELECT 1 AS n
            unlogged    | CREATE UNLOGGED TABLE t (n int PRIMARY KEY)
            foreign     | CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w; CREATE FOREIGN TABLE t (n int) SERVER s
            unlogged    | CREATE TABLE t (n int PRIMARY KEY) PARTITION BY LIST (n); CREATE UNLOGGED TABLE p PARTITION OF t DEFAULT
            foreign     | CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w; CREATE TABLE t (n int) PARTITION BY LIST (n); CREATE FOREIGN TABLE p PARTITION OF t DEFAULT SERVER s
            inheritance | CREATE TABLE t (n int PRIMARY KEY); CREATE TABLE child () INHERITS (t)
            no column   | CREATE TABLE t ()
            """)
    void aTableWhoseStreamWouldBeIncompleteIsRefused(String cause, String definition) {
        rig.execute(definition);
        LockstepException refusal = Rig.refusal(ErrorCode.SOURCE_SETUP, () -> rig.requireCapturable("t"));

        assertThat(refusal).hasMessageContaining(cause);
        assertThat(refusal.facts()).containsEntry(Fact.TABLE, "public.t");
    }

    @Test
    void aKeyThatChangedBeforeTheSnapshotIsTakenAsItIs() {
        rig.execute("CREATE TABLE t (a int PRIMARY KEY, b int)");
        MemoryStore store = rig.store("t");
        rig.execute("ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (b)");

        assertThat(rig.catchUp(store).relations()).containsExactly(rig.table("t"));
    }

    @Test
    void anOrdinaryRoleIsLedToEachSettingAndPrivilegeThatItNeeds() {
        String role = rig.database.name() + "_reader";
        rig.execute("""
                CREATE ROLE %1$s LOGIN; CREATE ROLE %1$s_app;
                CREATE TABLE t (n int PRIMARY KEY);
                ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY, OWNER TO %1$s_app;
                ALTER ROLE %1$s SET track_counts = off;
                INSERT INTO t VALUES (1)""".formatted(role));
        MemoryStore store = rig.store("t");
        String url = rig.database.url().replace("//postgres@", "//" + role + "@");
        PostgresSource source = rig.source(url);
        for (String need : List.of(
                "track_counts", "REPLICATION", "GRANT CREATE", "BYPASSRLS", "GRANT SELECT", "GRANT " + role + "_app")) {
            String remedy = Rig.refusal(ErrorCode.SOURCE_SETUP, () -> rig.requireCapturable(url, store.relations()))
                    .facts()
                    .get(Fact.REMEDY);
            assertThat(remedy).contains(need);
            rig.execute(remedy);
        }
        rig.requireCapturable(url, store.relations());
        assertThat(rig.attachments()).isEmpty();

        source.run(store, true);
        rig.execute("INSERT INTO t VALUES (2)");
        source.run(store, true);
        rig.assertMirrored(store);
        assertThat(source.detach(store.storeId())).hasSize(2);
    }

    @Test
    void anEncodingOtherThanUtf8IsRefused() {
        ScratchDatabase ascii =
                ScratchPostgres.shared().createDatabase("ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0");

        assertThat(Rig.refusal(ErrorCode.SOURCE_SETUP, () -> rig.requireCapturable(ascii.url(), List.of())))
                .hasMessageContaining("UTF8");
    }

    @Test
    void theServerNeedsLogicalDecodingAFreeSlotAndItsLog() {
        try (ScratchPostgres server = ScratchPostgres.start(
                Map.of("wal_level", "replica", "max_replication_slots", "1", "max_slot_wal_keep_size", "0"))) {
            Rig own = new Rig(server.createDatabase());
            own.execute(Rig.refusal(ErrorCode.SOURCE_SETUP, () -> own.requireCapturable())
                    .facts()
                    .get(Fact.REMEDY));
            server.crashAndRestart();
            MemoryStore store = own.capture();
            assertThat(own.source(own.database.url()).catalog().orElseThrow().examine(List.of()))
                    .singleElement()
                    .matches(finding -> !finding.blocks() && finding.report().contains("SET max_replication_slots"));

            assertThat(Rig.refusal(ErrorCode.SOURCE_SETUP, own::capture)).hasMessageContaining("slot is taken");
            assertThat(own.attachments()).containsOnly(ReplicationSlot.nameOf(store.storeId()));
            Rig.refusal(
                    ErrorCode.SOURCE_SETUP,
                    () -> own.requireCapturable(server.createDatabase().url(), List.of()));

            own.execute("SELECT pg_switch_wal(); CHECKPOINT; SELECT pg_switch_wal(); CHECKPOINT");
            own.catchUp(store);
            own.awaitNotice("invalidated");
            assertThat(store.flushed()).hasSize(2);
        }
    }

    @Test
    void thePasswordComesFromThePgpassFile(@TempDir Path folder) throws IOException {
        try (ScratchPostgres server = ScratchPostgres.start(Map.of())) {
            Rig own = new Rig(server.createDatabase());
            own.execute("CREATE ROLE guarded LOGIN SUPERUSER PASSWORD 'sesame'; CREATE TABLE t (n int PRIMARY KEY)");
            Files.writeString(server.dataFolder().resolve("pg_hba.conf"), """
                    host all guarded 127.0.0.1/32 scram-sha-256
                    host all postgres 127.0.0.1/32 trust
                    """);
            server.crashAndRestart();
            PostgresSource source = own.source(own.database.url().replace("//postgres@", "//guarded@"));
            MemoryStore store = own.store("t");
            Path pgpass = folder.resolve("pgpass");
            System.setProperty("org.postgresql.pgpassfile", pgpass.toString());
            for (String entry : List.of("", "*:*:*:guarded:wrong")) {
                Files.writeString(pgpass, entry);
                Rig.refusal(ErrorCode.SOURCE_LOGIN_REFUSED, () -> source.run(store, true));
            }

            Files.writeString(pgpass, "*:*:*:guarded:sesame");
            source.run(store, true);
            own.execute("INSERT INTO t VALUES (1)");
            source.run(store, true);
            own.assertMirrored(store);
        } finally {
            System.clearProperty("org.postgresql.pgpassfile");
        }
    }

    @Test
    void aWrongDatabaseOrASilentPortIsReportedAtOnce() throws IOException {
        Rig.refusal(
                ErrorCode.SOURCE_LOGIN_REFUSED, () -> rig.requireCapturable(rig.database.url() + "_absent", List.of()));

        // A socket that is bound but not listening keeps the port ours and refuses connections.
        try (Socket reserved = new Socket()) {
            reserved.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            PostgresSource source = rig.source(new ScratchDatabase(reserved.getLocalPort(), "shop").url());
            Rig.refusal(ErrorCode.SOURCE_UNAVAILABLE, () -> source.run(rig.store(), true));
        }
        assertThat(rig.notices).isEmpty();
    }
}
