package dev.lockstep.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchMySql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the binary log holds beside plain rows ends in the right revisions, or fails the views that it concerns. */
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

    @Test
    void whatTheLogCannotTellFailsItsTableAlone() throws IOException {
        Cli cli = follow("sound", "minimal", "prepared", "unlogged");
        database.execute(
                "SET binlog_row_image = MINIMAL; BEGIN; UPDATE minimal SET n = 11; INSERT INTO sound VALUES (2, 20); COMMIT");
        database.execute(
                "XA START 'two'; UPDATE prepared SET n = 11; XA END 'two'; XA PREPARE 'two'; XA ROLLBACK 'two'");
        database.execute(
                "SET sql_log_bin = 0; INSERT INTO unlogged VALUES (2, 20); SET sql_log_bin = 1; DELETE FROM unlogged");
        database.execute("INSERT INTO sound VALUES (3, 30)");

        Cli.Result run = cli.call("run", cli.flow(), "--source", database.url(), "--until-idle");

        assertThat(run.err()).contains("binlog_row_image", "two-phase XA", "SOURCE_DIFFERS");
        Stream.of("minimal", "prepared", "unlogged")
                .forEach(table -> assertThat(cli.status("all_" + table)).containsEntry("state", "failed"));
        assertThat(states(cli, "all_sound")).containsExactly("1=10", "1=10 2=20", "1=10 2=20 3=30");
    }

    @Test
    void aStatementInPlaceOfRowsFailsTheViewsUntilTheyAreRebuilt() throws IOException {
        Cli cli = follow("t");
        database.server()
                .createDatabase()
                .execute("CREATE TABLE t (n int); SET binlog_format = STATEMENT; INSERT INTO t VALUES (1)");
        cli.catchUp(database.url());
        database.execute("SET binlog_format = STATEMENT; UPDATE t SET n = 11");

        assertThat(cli.call("run", cli.flow(), "--source", database.url(), "--until-idle")
                        .err())
                .contains("binlog_format other than ROW");

        assertThat(cli.status("all_t")).containsEntry("state", "failed");
        cli.call("rebuild", "all_t", "--source", database.url()).succeeded();
        assertThat(cli.jsonLines("show", "all_t")).containsExactly(Map.of("id", 1, "n", 11));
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
