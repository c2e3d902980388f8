package dev.lockstep.system.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.Certificates;
import dev.lockstep.testing.ScratchMySql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code doctor} and {@code run} ask of a server, and what becomes of a store whose log is gone. */
class MySqlSetupTest {
    private static final ScratchMySql SERVER = ScratchMySql.start();

    @TempDir
    Path folder;

    private final ScratchMySql.Database database = SERVER.createDatabase();
    private Cli cli;

    @BeforeEach
    void writeFlow() throws IOException {
        database.execute("CREATE TABLE items (id int PRIMARY KEY); INSERT INTO items VALUES (1)");
        cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW ids AS SELECT id FROM items;");
    }

    @AfterAll
    static void stopServer() {
        SERVER.close();
    }

    private Cli.Result run(String url, Object... options) {
        return cli.call(Stream.concat(Stream.of("run", cli.flow(), "--source", url, "--until-idle"), Stream.of(options))
                .toArray());
    }

    private String doctor(String url) {
        return cli.call("doctor", cli.flow(), "--source", url).out();
    }

    @Test
    void verifyOutlastsAStatementThatKeepsItsSnapshotFromTheLock() {
        run(database.url()).succeeded();
        CompletableFuture<Void> report =
                CompletableFuture.runAsync(() -> database.execute("SELECT SLEEP(2.5) FROM items"));
        await().until(() -> database.column("SELECT state FROM information_schema.processlist")
                .contains("User sleep"));

        cli.call("verify", "--source", database.url()).succeeded();
        report.join();
    }

    @Test
    void theRemediesMendEveryFinding() {
        database.execute("""
    CREATE USER ann@'127.0.0.1'; GRANT SELECT ON * TO ann@'127.0.0.1'; ALTER TABLE items ENGINE = MyISAM;
    SET GLOBAL binlog_format = MIXED, GLOBAL binlog_row_image = MINIMAL, GLOBAL binlog_expire_logs_seconds = 3600""");
        String url = database.url().replace("root@", "ann@");
        run(url).failedWith(ErrorCode.SOURCE_SETUP);

        String findings = doctor(url);
        assertThat(findings)
                .contains(
                        "binlog_format is MIXED",
                        "binlog_row_image is MINIMAL",
                        "purged after 3600 s",
                        "sync_binlog is 0",
                        "innodb_flush_log_at_trx_commit is 2",
                        "GRANT REPLICATION SLAVE",
                        "GRANT REPLICATION CLIENT",
                        "engine is myisam");
        findings.lines()
                .filter(line -> line.startsWith("  remedy: "))
                .forEach(line -> database.execute(line.substring("  remedy: ".length())));

        assertThat(doctor(url)).isEqualToIgnoringNewLines("0 errors, 0 warnings");
        run(url).succeeded();
        database.execute("INSERT INTO items VALUES (2)");
        run(url, "--debezium", "poll.interval.ms=5").succeeded();
        assertThat(cli.jsonLines("show", "ids")).hasSize(2);
    }

    @Test
    void tablesWhoseLogCannotBeTrustedAreRefused() throws IOException {
        database.execute(
                "CREATE VIEW seen AS SELECT 1 AS n; CREATE TABLE made (a int, n int AS (a + 1) VIRTUAL); CREATE TABLE places (p point, n int)");
        cli.withFlow("""
    CREATE MATERIALIZED VIEW a AS SELECT n FROM seen; CREATE MATERIALIZED VIEW b AS SELECT n FROM made;
    CREATE MATERIALIZED VIEW c AS SELECT p FROM places; CREATE MATERIALIZED VIEW d AS SELECT id FROM itemz""");

        assertThat(doctor(database.url()))
                .contains("this is a view", "virtual column", "point", "\"items\"", "4 errors");
    }

    @Test
    void anUnknownDatabaseOrUserIsRefused() {
        run(database.url() + "_absent").failedWith(ErrorCode.SOURCE_LOGIN_REFUSED);
        run(database.url().replace("root@", "nobody@")).failedWith(ErrorCode.SOURCE_LOGIN_REFUSED);
    }

    @Test
    void aPurgedLogIsMadeUpForByARepair() {

        run(database.url()).succeeded();
        database.execute("INSERT INTO items VALUES (2); FLUSH BINARY LOGS");
        Cli.patiently().until(() -> {
            List<String> files = database.column("SHOW BINARY LOGS");
            database.execute("PURGE BINARY LOGS TO '" + files.get(files.size() - 1) + "'");
            return files.size() == 1;
        });

        assertRepaired("purged");
    }

    private void assertRepaired(String cause) {
        run(database.url()).succeeded();
        assertThat(cli.jsonLines("show", "ids")).containsExactly(Map.of("id", 1), Map.of("id", 2));
        assertThat(MySqlTransactionsTest.repairs(cli, "ids"))
                .singleElement()
                .asString()
                .contains(cause);
        assertThat(cli.jsonLines("show", "ids", "--revision", 0)).containsExactly(Map.of("id", 1));
    }

    @Test
    void aLogThatWasResetIsNoticedEvenOnceItIsLongerThanBefore() {
        String reset = SERVER.isMariaDb() ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS";
        database.execute(reset);
        long second = Instant.now().getEpochSecond();
        run(database.url()).succeeded();
        Cli.patiently().until(() -> Instant.now().getEpochSecond() > second);
        database.execute(reset + "; INSERT INTO items VALUES (2)");
        assertRepaired("the log was reset");
    }

    @Test
    void aServerWithoutALogOrWithAnotherIdentityIsRefused() {
        run(ScratchMySql.shared().createDatabase().url()).failedWith(ErrorCode.SQL_UNKNOWN_NAME);
        run(database.url()).succeeded();
        try {
            // After a crash, MariaDB needs its binary log to settle the last commit.
            SERVER.restart("--skip-log-bin");
            assertThat(doctor(database.url())).contains("the server writes no binary log");
        } finally {
            SERVER.crashAndRestart();
        }
        run(ScratchMySql.shared().createDatabase().url()).failedWith(ErrorCode.SOURCE_MISMATCH);
        assertThat(cli.status("ids")).containsEntry("state", "running");
    }

    /** Only MySQL's default method of login wants the password itself, and only while it has none cached. */
    @Test
    void withoutTlsThePasswordGoesToNoOfferedKeyUnlessTheUrlSaysSo() throws IOException {
        database.execute("""
    CREATE USER di@'127.0.0.1' IDENTIFIED BY 'pw'; GRANT SELECT, RELOAD, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO di@'127.0.0.1'""");
        String home = System.getProperty("user.home");
        Files.writeString(folder.resolve(".my.cnf"), "[client]\npassword=pw\n");
        System.setProperty("user.home", folder.toString());
        try {
            String url = database.url().replace("root@", "di@") + "?sslmode=disable";
            Cli.Result unasked = run(url);
            if (SERVER.isMariaDb()) {
                unasked.succeeded();
            } else {
                assertThat(unasked.failedWith(ErrorCode.SOURCE_LOGIN_REFUSED).err())
                        .contains("allowPublicKeyRetrieval=true");
            }

            run(url + "&allowPublicKeyRetrieval=true").succeeded();
            run(url).succeeded();
        } finally {
            System.setProperty("user.home", home);
        }
    }

    @Test
    void theSnapshotAndTheStreamLogInWithAPasswordOverCheckedTls() throws Exception {
        Certificates.create(folder, "own");
        Certificates.create(folder, "other");
        database.execute("""
    CREATE USER bo@'127.0.0.1' IDENTIFIED BY 'p#w d' REQUIRE SSL;
    GRANT SELECT, RELOAD, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO bo@'127.0.0.1'; FLUSH ENGINE LOGS""");
        SERVER.crashAndRestart("--ssl-cert=" + folder.resolve("own.crt"), "--ssl-key=" + folder.resolve("own.key"));
        String home = System.getProperty("user.home");
        Files.writeString(
                folder.resolve(".my.cnf"), "[client]\npassword = \"p#w d\" # ours\n[mysqldump]\npassword=other\n");
        System.setProperty("user.home", folder.toString());
        try {
            String url = database.url().replace("root@", "bo@") + "?sslmode=verify-full&sslrootcert=";
            run(url + folder.resolve("other.crt")).failedWith(ErrorCode.SOURCE_LOGIN_REFUSED);
            run(url.replace("127.0.0.1", "localhost") + folder.resolve("own.crt"))
                    .failedWith(ErrorCode.SOURCE_LOGIN_REFUSED);
            run(url + folder.resolve("own.crt")).succeeded();
            database.execute("INSERT INTO items VALUES (2)");
            run(database.url().replace("root@", "bo@")).succeeded();
        } finally {
            System.setProperty("user.home", home);
            SERVER.crashAndRestart();
        }
        assertThat(cli.jsonLines("show", "ids")).hasSize(2);
    }
}
