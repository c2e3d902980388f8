package dev.lockstep.system.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchMySql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the binary log holds beside plain rows ends in the right revisions, or in a repair of the tables that it concerns. */
class MySqlTransactionsTest {
    @TempDir
    Path folder;

    private final ScratchMySql.Database database = ScratchMySql.shared().createDatabase();

    private Cli follow(String... tables) throws IOException {
        Stream.of(tables)
                .forEach(table -> database.execute("CREATE TABLE " + table
                        + " (id int PRIMARY KEY, n int); INSERT INTO " + table + " VALUES (1, 10)"));
        Cli cli = new Cli(folder)
                .withFlow(Stream.of(tables)
                        .map(table -> "CREATE MATERIALIZED VIEW all_%1$s AS SELECT id, n FROM %1$s;".formatted(table))
                        .collect(joining()));
        cli.catchUp(database.url());
        return cli;
    }

    /** Each revision's rows, as {@code id=n}. */
    private static List<String> states(Cli cli, String view) {
        List<Map<String, Object>> rows = new ArrayList<>();
        return cli.revisions(view).stream()
                .map(revision -> {
                    revision.applyTo(rows);
                    return rows.stream()
                            .map(row -> row.get("id") + "=" + row.get("n"))
                            .sorted()
                            .collect(joining(" "));
                })
                .toList();
    }

    @Test
    void eachTransactionOfAFollowedTableIsOneRevision() throws IOException {
        Cli cli = follow("t");
        database.execute("""
    CREATE TABLE other (id int);
    INSERT INTO other VALUES (1);
    BEGIN; INSERT INTO t VALUES (2, 20); UPDATE t SET id = id + 10; INSERT INTO other VALUES (2); COMMIT;
    BEGIN; DELETE FROM t; ROLLBACK;
    FLUSH BINARY LOGS;
    REPLACE INTO t VALUES (11, 11);
    /* a tool's remark */ truncate t;
    TRUNCATE TABLE other""");
        cli.catchUp(database.url());
        cli.catchUp(database.url());
        database.execute("XA START 'one'; INSERT INTO t VALUES (3, 30); XA END 'one'; XA COMMIT 'one' ONE PHASE");
        cli.catchUp(database.url());

        assertThat(states(cli, "all_t")).containsExactly("1=10", "11=10 12=20", "11=11 12=20", "", "3=30");
        assertThat(cli.revisions("all_t").stream().skip(1).map(revision ->
                        (String) revision.commit().get("transaction")))
                .doesNotHaveDuplicates()
                .allMatch(id -> id.matches("0-1-\\d+|[-\\p{XDigit}]{36}:\\d+|binlog\\.\\d+:\\d+"));
    }

    @Test
    void rowsThatWereRolledBackToASavepointDoNotCount() throws IOException {
        Cli cli = follow("t");
        // MySQL with GTIDs lets no transaction write both kinds of table, but a temporary one has the same effect.
        String irreversible = database.server().isMariaDb()
                ? "INSERT INTO plain VALUES (1)"
                : "CREATE TEMPORARY TABLE passing (id int)";
        database.execute("""
    CREATE TABLE plain (id int) ENGINE = MyISAM;
    BEGIN; INSERT INTO t VALUES (2, 20); SAVEPOINT `a b`; INSERT INTO t VALUES (3, 30); %s; DELETE FROM t WHERE id = 1;
    ROLLBACK TO `a b`; INSERT INTO t VALUES (3, 31); COMMIT;
    INSERT INTO t VALUES (4, 40)""".formatted(irreversible));
        cli.catchUp(database.url());

        assertThat(states(cli, "all_t")).containsExactly("1=10", "1=10 2=20 3=31", "1=10 2=20 3=31 4=40");
    }

    @Test
    void compressedEventsAndThoseOverAPacketAreRead() throws IOException {
        Cli cli = follow("t");
        String setting = database.server().isMariaDb()
                ? "SET GLOBAL log_bin_compress = "
                : "SET binlog_transaction_compression = ";
        database.execute(
                "ALTER TABLE t ADD note longtext; INSERT INTO t VALUES (2, 20, REPEAT('x', 17000000)); DELETE FROM t WHERE id = 2");
        database.execute(setting + """
    ON; ALTER TABLE t ADD early int COMMENT '%s' FIRST;
    INSERT INTO t VALUES (0, 3, 30, REPEAT('x', 999)); UPDATE t SET n = 31 WHERE id = 3; DELETE FROM t WHERE id = 3;
    """.formatted("x".repeat(300)) + setting + "OFF");
        cli.catchUp(database.url());

        assertThat(states(cli, "all_t")).containsExactly("1=10", "1=10 2=20", "1=10", "1=10 3=30", "1=10 3=31", "1=10");
    }

    /** The causes of a view's repair revisions. */
    static List<String> repairs(Cli cli, String view) {
        return cli.revisions(view).stream()
                .map(revision -> revision.commit().get("repair"))
                .filter(Objects::nonNull)
                .map(String::valueOf)
                .toList();
    }

    private void assertRight(Cli cli, String table) {
        assertThat(cli.status("all_" + table)).containsEntry("state", "running");
        assertThat(cli.jsonLines("show", "all_" + table).stream().map(row -> row.get("id") + "=" + row.get("n")))
                .as(table)
                .containsExactlyElementsOf(database.column("SELECT concat(id, '=', n) FROM " + table + " ORDER BY id"));
    }

    @Test
    void whatTheLogCannotTellRepairsItsTableAlone() throws IOException {
        Cli cli = follow("sound", "minimal", "unlogged", "contradicted", "stated", "shadowed");
        database.execute("""
    SET binlog_row_image = MINIMAL; BEGIN; UPDATE minimal SET n = 11; INSERT INTO sound VALUES (2, 20); COMMIT;
    SET binlog_row_image = FULL, sql_log_bin = 0; INSERT INTO unlogged VALUES (2, 20), (3, 30);
    INSERT INTO contradicted VALUES (2, 20); UPDATE contradicted SET n = 11;
    SET sql_log_bin = 1; DELETE FROM unlogged WHERE id = 2; UPDATE contradicted SET n = 12 WHERE id = 1;
    SET binlog_format = STATEMENT; UPDATE stated SET n = 11;
    CREATE TEMPORARY TABLE shadowed (id int); TRUNCATE shadowed""");
        database.execute("INSERT INTO sound VALUES (3, 30)");

        cli.catchUp(database.url());

        Stream.of("minimal", "unlogged", "contradicted", "stated", "shadowed")
                .forEach(table -> assertRight(cli, table));
        assertThat(repairs(cli, "all_minimal")).singleElement().asString().contains("binlog_row_image");
        assertThat(repairs(cli, "all_unlogged")).singleElement().asString().contains("sql_log_bin");
        assertThat(repairs(cli, "all_stated")).singleElement().asString().contains("binlog_format");
        assertThat(repairs(cli, "all_sound")).isEmpty();
        assertThat(states(cli, "all_sound").stream().distinct()).containsExactly("1=10", "1=10 2=20", "1=10 2=20 3=30");
    }

    @Test
    void statementsThatCannotTouchATableLeaveItAlone() throws IOException {
        Cli cli = follow("t");
        database.execute("""
    CREATE TABLE other (id int PRIMARY KEY, at varchar(30)); CREATE TABLE watched (id int);
    CREATE TABLE mysql.beat_@ (id int); CREATE USER u_@; GRANT UPDATE, DELETE ON t TO u_@;
    CREATE TRIGGER wipe AFTER INSERT ON watched FOR EACH ROW DELETE FROM t;
    CREATE PROCEDURE p() BEGIN TRUNCATE t; END;
    CREATE EVENT e ON SCHEDULE EVERY 1 DAY DISABLE DO DELETE FROM t; ANALYZE TABLE t;
    SET binlog_format = STATEMENT;
    REPLACE INTO other (id, at) VALUES (1, concat(now(), 'x')); INSERT INTO mysql.beat_@ VALUES (1);
    UPDATE other SET at = (SELECT CAST(count(*) AS CHAR) FROM t) WHERE id IN (1, 2);
    SET binlog_format = ROW; INSERT INTO t VALUES (2, 20)""".replace("@", database.name()));

        cli.catchUp(database.url());

        assertThat(states(cli, "all_t")).containsExactly("1=10", "1=10 2=20");
        assertThat(repairs(cli, "all_t")).isEmpty();
    }

    @Test
    void aStatementThatReachesATableFromAnotherDatabaseIsNotMissed() throws IOException {
        Cli cli = follow("t");
        ScratchMySql.Database other = database.server().createDatabase();
        other.execute("""
    CREATE TABLE plain (id int); CREATE TABLE watched (id int); CREATE VIEW seen AS SELECT id, n FROM @.t;
    CREATE TRIGGER bump AFTER INSERT ON watched FOR EACH ROW UPDATE @.t SET n = n + 1;
    CREATE FUNCTION bumped() RETURNS int DETERMINISTIC BEGIN UPDATE @.t SET n = n + 1; RETURN 1; END""".replace("@", database.name()));

        for (String statement : List.of(
                "INSERT INTO watched VALUES (1)",
                "UPDATE seen SET n = n + 1",
                "INSERT INTO plain VALUES (bumped())",
                "INSERT INTO watched VALUES (1); DROP TRIGGER bump")) {
            other.execute("SET binlog_format = STATEMENT; " + statement);
            cli.catchUp(database.url());
        }

        assertThat(states(cli, "all_t")).containsExactly("1=10", "1=11", "1=12", "1=13", "1=14");
    }

    private void prepare(String xid, String statements) {
        database.execute("XA START '%1$s'; %2$s; XA END '%1$s'; XA PREPARE '%1$s'".formatted(xid, statements));
    }

    /** The server hands a prepared transaction to others only once its own session has ended. */
    private void complete(String statement) {
        Cli.patiently()
                .ignoreExceptionsMatching(e -> String.valueOf(e.getMessage()).contains("XAER_NOTA"))
                .until(() -> {
                    database.execute(statement);
                    return true;
                });
    }

    @Test
    void anXaTransactionIsOneRevisionAtItsCommit() throws IOException {
        Cli cli = follow("t");
        prepare("first", "INSERT INTO t VALUES (2, 20); UPDATE t SET n = 11 WHERE id = 1");
        prepare("undone", "INSERT INTO t VALUES (3, 30)");
        prepare("across a restart", "INSERT INTO t VALUES (4, 40)");
        database.execute("INSERT INTO t VALUES (5, 50)");
        complete("XA ROLLBACK 'undone'");
        complete("XA COMMIT 'first'");
        database.execute("FLUSH BINARY LOGS");
        cli.catchUp(database.url());
        complete("XA COMMIT 'across a restart'");
        cli.catchUp(database.url());

        assertThat(states(cli, "all_t")).containsExactly("1=10", "1=10 5=50", "1=11 2=20 5=50", "1=11 2=20 4=40 5=50");
        assertThat(repairs(cli, "all_t")).isEmpty();
    }

    @Test
    void anXaTransactionThatWasPreparedBeforeTheSnapshotCountsAtItsCommit() throws IOException {
        database.execute("CREATE TABLE t (id int PRIMARY KEY, n int)");
        prepare("early", "INSERT INTO t VALUES (1, 10)");
        Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW all_t AS SELECT id, n FROM t");
        cli.catchUp(database.url());
        complete("XA COMMIT 'early'");
        cli.catchUp(database.url());

        assertThat(states(cli, "all_t")).containsExactly("", "1=10");
        assertThat(repairs(cli, "all_t")).isEmpty();
    }

    @Test
    void anXaTransactionTooLargeToHoldIsRepairedAtItsCommit() throws IOException {
        Cli cli = follow("t", "sound");
        database.execute("ALTER TABLE t ADD note longtext");
        prepare("large", "INSERT INTO sound VALUES (2, 20); INSERT INTO t VALUES (2, 20, REPEAT('x', 34000000))");
        complete("XA COMMIT 'large'");
        cli.catchUp(database.url());

        assertThat(states(cli, "all_t")).containsExactly("1=10", "1=10 2=20");
        assertThat(repairs(cli, "all_t")).singleElement().asString().contains("too large");
        assertThat(repairs(cli, "all_sound")).isEmpty();
        assertRight(cli, "sound");
    }

    @Test
    void verifyNamesARowThatDiffers() throws IOException {
        Cli cli = follow("t");
        database.execute("SET sql_log_bin = 0; UPDATE t SET n = 11");

        cli.call("verify", "--source", database.url()).failedWith(ErrorCode.SOURCE_DIFFERS);
        assertThat(cli.call("detach", "--source", database.url()).succeeded().err())
                .contains("holds nothing of this store's");
    }
}
