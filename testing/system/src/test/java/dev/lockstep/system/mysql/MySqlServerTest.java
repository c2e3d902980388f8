package dev.lockstep.system.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchMySql;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a server's set-up and its mishaps do to the views. */
class MySqlServerTest {
    private static final ScratchMySql SERVER = ScratchMySql.start();
    private static final String UNLOGGED = "--skip-log-slave-updates";

    @TempDir
    Path folder;

    private final ScratchMySql.Database database = SERVER.createDatabase();
    private Cli cli;

    @BeforeEach
    void writeFlow() throws IOException {
        database.execute("CREATE TABLE items (id int PRIMARY KEY, secret text); INSERT INTO items (id) VALUES (1)");
        cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW ids AS SELECT id FROM items;");
    }

    @AfterAll
    static void stopServer() {
        SERVER.close();
    }

    private String doctor(String url) {
        return cli.call("doctor", cli.flow(), "--source", url).out();
    }

    private List<Object> ids() {
        return cli.jsonLines("show", "ids").stream().map(row -> row.get("id")).toList();
    }

    private List<String> repairs() {
        return MySqlTransactionsTest.repairs(cli, "ids");
    }

    private boolean isSourceShown(String pattern) {
        return cli.call("status").out().lines().anyMatch(line -> line.matches("source \\w+ is " + pattern));
    }

    @Test
    void theTablesAreRepairedAfterACrashOfAServerThatDoesNotSync() {
        cli.catchUp(database.url());
        SERVER.restart();
        database.execute("INSERT INTO items (id) VALUES (2)");
        cli.catchUp(database.url());
        assertThat(repairs()).isEmpty();

        // This stands for a commit that the log lost with the machine.
        database.execute("SET sql_log_bin = 0; INSERT INTO items (id) VALUES (3); FLUSH ENGINE LOGS");
        SERVER.crashAndRestart();
        cli.catchUp(database.url());

        assertThat(ids()).containsExactly(1, 2, 3);
        assertThat(repairs()).singleElement().asString().contains("sync_binlog");
    }

    @Test
    void theTablesAreRepairedAtAnIncident() {
        cli.catchUp(database.url());
        database.execute("""
    CREATE TABLE plain (note text) ENGINE = MyISAM; SET sql_log_bin = 0; INSERT INTO items (id) VALUES (2);
    SET GLOBAL binlog_stmt_cache_size = 4096, GLOBAL max_binlog_stmt_cache_size = 4096""");
        try {
            assertThatThrownBy(() ->
                            database.execute("INSERT INTO plain VALUES (REPEAT('x', 20000)), (REPEAT('y', 20000))"))
                    .hasMessageContaining("max_binlog_stmt_cache_size");
        } finally {
            database.execute(
                    "SET GLOBAL max_binlog_stmt_cache_size = DEFAULT, GLOBAL binlog_stmt_cache_size = DEFAULT");
        }
        cli.catchUp(database.url());

        assertThat(ids()).containsExactly(1, 2);
        assertThat(repairs()).singleElement().asString().contains("incident");
    }

    @Test
    void aServerThatBecomesAReplicaWithoutLoggingStopsTheRunAndIsRepairedLater() {
        ScratchMySql.Database primary = ScratchMySql.shared().createDatabase();
        String[] options = {"--server-id=2", UNLOGGED, "--skip-slave-start", "--replicate-wild-do-table=copied.%"};
        try (ScratchMySql replica = ScratchMySql.start(options)) {
            String create = "CREATE DATABASE copied; CREATE TABLE copied.items (id int PRIMARY KEY)";
            replica.createDatabase().execute(create);
            ScratchMySql.Database copied = new ScratchMySql.Database(replica, "copied");
            primary.execute(create + "; FLUSH BINARY LOGS");
            List<String> files = primary.column("SHOW BINARY LOGS");
            String change = replica.isMariaDb()
                    ? "CHANGE MASTER TO MASTER_HOST='127.0.0.1', MASTER_USER='root', MASTER_PORT=%d, MASTER_LOG_FILE='%s', MASTER_LOG_POS=4"
                    : "CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_USER='root', SOURCE_PORT=%d, SOURCE_LOG_FILE='%s', SOURCE_LOG_POS=4";

            try (Cli.Background engine = cli.follow(copied.url())) {
                cli.awaitRevision("ids", 0);
                copied.execute(
                        change.formatted(primary.server().port(), files.get(files.size() - 1)) + "; START REPLICA");
                primary.execute("INSERT INTO copied.items VALUES (7)");
                assertThat(engine.end().failedWith(ErrorCode.SOURCE_SETUP).err())
                        .contains("--log-slave-updates");
            }
            assertThat(doctor(copied.url())).contains("lacks the changes that it replicates", "replication filters");
            Cli.patiently().until(() -> !copied.column("SELECT id FROM items").isEmpty());
            options[1] = "--log-slave-updates";
            replica.restart(options);
            cli.catchUp(copied.url());
        }

        assertThat(ids()).containsExactly(7);
        assertThat(repairs()).singleElement().asString().contains("log_slave_updates");
    }

    @Test
    void theStatusTellsOfADeadServerAndOfASilentOne() {
        try (Cli.Background engine = cli.follow(database.url())) {
            Cli.patiently().until(() -> isSourceShown("up, .* backlog 0 bytes"));
            SERVER.kill();
            try {
                Cli.patiently().atMost(Duration.ofSeconds(10)).until(() -> isSourceShown("down.*"));
            } finally {
                SERVER.crashAndRestart();
            }
            Cli.patiently()
                    .until(() ->
                            isSourceShown("up, .* backlog 0 bytes") && repairs().size() == 1);
            SERVER.freeze(true);
            try {
                Cli.patiently()
                        .pollInterval(Duration.ofMillis(200))
                        .atMost(Duration.ofSeconds(30))
                        .until(() -> isSourceShown("down.*"));
            } finally {
                SERVER.freeze(false);
            }
            Cli.patiently().until(() -> isSourceShown("up.*"));
            engine.stop().succeeded();
        }
    }

    @Test
    void anAccountWithoutReloadGetsItsSnapshotAndMissesNoStatement() {
        database.execute("""
    CREATE USER cy@'127.0.0.1'; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO cy@'127.0.0.1';
    GRANT SELECT, LOCK TABLES ON `scratch\\_%`.* TO cy@'127.0.0.1';
    CREATE DATABASE percona; CREATE TABLE percona.heartbeat (ts varchar(26), server_id int PRIMARY KEY);
    CREATE TABLE percona.watched (id int);
    CREATE TRIGGER percona.copies AFTER INSERT ON percona.watched FOR EACH ROW INSERT INTO\s""" + database.name() + ".items (id) VALUES (NEW.id)");
        String url = database.url().replace("root@", "cy@");
        assertThat(doctor(url)).contains("0 errors");
        cli.catchUp(url);

        database.execute(
                "SET binlog_format = STATEMENT; REPLACE INTO percona.heartbeat (ts, server_id) VALUES (now(), 1)");
        cli.catchUp(url);
        assertThat(repairs()).isEmpty();
        database.execute("SET binlog_format = STATEMENT; INSERT INTO percona.watched VALUES (2)");
        cli.catchUp(url);

        assertThat(ids()).containsExactly(1, 2);
        assertThat(repairs()).singleElement().asString().contains("TRIGGER privilege");
    }

    @Test
    void aColumnThatNoViewReadsIsNeverSelected() throws IOException {
        database.execute(
                "UPDATE items SET secret = 'hunter2'; SET GLOBAL log_output = 'TABLE', GLOBAL general_log = ON");
        try {
            cli.catchUp(database.url());
        } finally {
            database.execute("SET GLOBAL general_log = OFF");
        }
        database.execute("INSERT INTO items VALUES (2, 'hunter2'); ALTER TABLE items MODIFY secret varchar(9)");
        cli.catchUp(database.url());

        assertThat(ids()).containsExactly(1, 2);
        assertThat(database.column("SELECT argument FROM mysql.general_log WHERE argument LIKE 'SELECT %FROM%items`'"))
                .singleElement()
                .asString()
                .contains("`id`")
                .doesNotContain("secret");
        try (Stream<Path> files = Files.walk(cli.store())) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, StandardCharsets.ISO_8859_1)).doesNotContain("hunter2");
            }
        }
    }
}
