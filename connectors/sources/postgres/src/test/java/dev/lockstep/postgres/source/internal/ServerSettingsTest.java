package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Finding;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings of the server or the role, and the server's health. */
class ServerSettingsTest {
    private static final ScratchPostgres SERVER = ScratchPostgres.start(Map.of("synchronous_commit", "local"));
    private static final String NOTES = "CREATE TABLE notes (id int PRIMARY KEY); INSERT INTO notes VALUES (1)";

    @RegisterExtension
    final Rig rig = new Rig(SERVER.createDatabase());

    @AfterEach
    void reset() {
        set("synchronous_standby_names", "");
        set("max_slot_wal_keep_size", "20GB");
    }

    @AfterAll
    static void stop() {
        SERVER.close();
    }

    private void set(String name, String value) {
        rig.execute("ALTER SYSTEM SET " + name + " = '" + value + "'");
        rig.execute("SELECT pg_reload_conf()");
        Rig.eventually(() -> assertThat(rig.database.column("SHOW " + name)).containsExactly(value));
    }

    private List<Finding> findings() {
        return rig.source().catalog().orElseThrow().examine(List.of());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | *
            true  | ANY 1(east,*)
            true  | FIRST 2 (east, "*")
            true  | east, LockStep
            true  | "lockstep"
            false | ANY 1 (east, west)
            false | lockstep_east, "old-lockstep"
            """)
    void aListOfStandbysThatMatchesLockstepBlocks(boolean matches, String names) {
        set("synchronous_standby_names", names);

        assertThat(findings())
                .hasSize(matches ? 1 : 0)
                .allMatch(finding -> finding.blocks() && finding.problem().contains("synchronous_standby_names"));
    }

    @Test
    void aRunningStreamStopsAndConfirmsNoCommitOnceItCouldBeAStandby() throws SQLException {
        rig.execute(NOTES);
        MemoryStore store = rig.capture("notes");
        PostgresTimeouts noHeartbeat =
                new PostgresTimeouts(Duration.ofHours(1), Rig.QUICK.slotWait(), Rig.QUICK.outage());
        Rig.Following following = rig.follow(rig.source(rig.database.url(), noHeartbeat), store);
        rig.awaitStreaming();

        set("synchronous_standby_names", "*");
        try (Connection application = rig.database.connect();
                Statement statement = application.createStatement()) {
            String before =
                    rig.database.column("SELECT pg_current_wal_insert_lsn()").get(0);
            statement.execute("INSERT INTO notes VALUES (2)");

            assertThat(following.failure().code()).isEqualTo(ErrorCode.SOURCE_SETUP);
            assertThat(following.failure()).hasMessageContaining("synchronous_standby_names");
            assertThat(rig.database.column("SELECT confirmed_flush_lsn <= '" + before
                            + "' FROM pg_replication_slots WHERE database = current_database()"))
                    .containsExactly("t");
        }
        set("synchronous_standby_names", "east");
        rig.assertMirrored(rig.catchUp(store));
    }

    @Test
    void aLogWithoutACapIsAWarning() {
        assertThat(findings()).isEmpty();
        set("max_slot_wal_keep_size", "-1");

        assertThat(findings())
                .singleElement()
                .matches(finding -> !finding.blocks() && finding.problem().contains("max_slot_wal_keep_size"));
    }

    @Test
    void noTimeoutOfTheRoleEndsASnapshot() {
        String role = rig.database.name() + "_hurried";
        rig.execute("CREATE ROLE " + role + " LOGIN SUPERUSER;" + """
                CREATE TABLE crates (id int PRIMARY KEY);
                INSERT INTO crates SELECT generate_series(1, 3)""");
        // The server names its own, so one that a later version adds is set too.
        rig.database
                .column(
                        "SELECT name FROM pg_settings WHERE name LIKE '%timeout' AND context = 'user' AND name <> 'tcp_user_timeout'")
                .forEach(timeout -> rig.execute("ALTER ROLE " + role + " SET " + timeout + " = '500ms'"));
        MemoryStore store = rig.store("crates");
        store.beforeChange = () -> rig.execute("SELECT pg_sleep(0.3)");
        String url = rig.database.url().replace("//postgres@", "//" + role + "@");

        rig.source(url).run(store, true);

        rig.assertMirrored(store);
        assertThat(rig.notices).noneMatch(notice -> notice.startsWith("Reconnecting"));
        try (PostgresSession session = PostgresSession.open(PostgresAddress.parse(url))) {
            assertThat(session.query(
                            "SELECT name FROM pg_settings WHERE name LIKE '%timeout' AND setting = '500'",
                            row -> row.getString(1)))
                    .isEmpty();
        }
    }

    @Test
    void theMonitorShowsAnOutageAndTheBacklog() throws SQLException {
        rig.execute(NOTES);
        MemoryStore store = rig.capture("notes");
        SourceMonitor monitor = store.monitor();
        PostgresTimeouts noHeartbeat =
                new PostgresTimeouts(Duration.ofHours(1), Duration.ofSeconds(15), Rig.QUICK.outage());
        rig.follow(rig.source(rig.database.url(), noHeartbeat), store);
        rig.awaitStreaming();

        try (Connection open = rig.database.connect();
                Statement statement = open.createStatement()) {
            statement.execute("BEGIN; CREATE TABLE unread AS SELECT generate_series(1, 20000)");
            Rig.eventually(() -> assertThat(monitor.read().backlog())
                    .hasValueSatisfying(backlog -> assertThat(backlog.amount()).isGreaterThan(500_000)));
        }
        rig.execute("INSERT INTO notes VALUES (2)");
        Rig.eventually(() ->
                assertThat(monitor.read().backlog().orElseThrow().amount()).isLessThan(500_000));
        assertThat(monitor.read().isUp()).isTrue();

        SERVER.whileStopped(() -> {
            Awaitility.await().until(() -> !monitor.read().isUp());
            assertThat(monitor.read().problem()).isPresent();
        });
        Rig.eventually(() -> assertThat(monitor.read().isUp()).isTrue());
    }

    @Test
    void aDatabaseThatAllowsNoConnectionsForAWhileIsAwaited() {
        rig.execute(NOTES);
        MemoryStore store = rig.capture("notes");
        rig.follow(store);
        rig.awaitStreaming();
        ScratchDatabase other = new ScratchDatabase(SERVER.port(), "postgres");

        other.execute("ALTER DATABASE " + rig.database.name() + " ALLOW_CONNECTIONS false");
        other.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '" + rig.database.name() + "'");
        Rig.eventually(
                () -> assertThat(store.monitor().read().problem().orElse("")).contains("not currently accepting"));
        other.execute("ALTER DATABASE " + rig.database.name() + " ALLOW_CONNECTIONS true");

        rig.execute("INSERT INTO notes VALUES (2)");
        Rig.eventually(() -> rig.assertMirrored(store));
    }
}
