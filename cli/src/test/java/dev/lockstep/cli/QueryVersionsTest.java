package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueryVersionsTest {
    private static final String VIEW =
            "CREATE MATERIALIZED VIEW shares AS SELECT id, 600 / cents AS share FROM accounts;";
    private static final String BOTH = "SELECT id, cents, share FROM accounts FULL JOIN shares USING (id) ORDER BY id";
    private static final String TABLE = "SELECT id, cents FROM accounts ORDER BY id";

    @TempDir
    Path folder;

    private final ScratchDatabase database = ScratchPostgres.shared().createDatabase();

    @Test
    void viewsAndTablesAreReadAtOneVersionWhileRunningStoppedOrBackedUp() throws IOException, SQLException {
        database.execute("CREATE TABLE accounts (id int PRIMARY KEY, cents int, memo text);"
                + "INSERT INTO accounts VALUES (1, 10), (2, 20);" + VIEW.replace("MATERIALIZED ", ""));
        Cli cli = new Cli(folder).withFlow(VIEW);
        List<Map<String, Object>> second;
        List<Map<String, Object>> third;
        try (Cli.Background engine = cli.follow(database.url())) {
            cli.awaitRevision("shares", 0);
            second = after("UPDATE accounts SET cents = 30 WHERE id = 1; INSERT INTO accounts VALUES (3, 5)", BOTH);
            String between = database.column("SELECT now()").get(0);
            cli.awaitRevision("shares", 1);
            cli.call("pin", "shares", "audit").succeeded();
            cli.call("pause", "shares").succeeded();
            third = after("DELETE FROM accounts WHERE id = 2", BOTH);
            Cli.patiently().until(() -> cli.call("query", TABLE).err().startsWith("At version 3:"));

            assertThat(cli.jsonLines("query", BOTH)).isEqualTo(second);
            assertThat(cli.call("query", BOTH).err()).startsWith("At version 2, where shares is paused:");
            cli.call("query", BOTH, "--at-version", 3).failedWith(ErrorCode.VERSION_UNKNOWN);

            cli.call("query", BOTH, "--as-of", "2999-01-01").failedWith(ErrorCode.VERSION_UNKNOWN);
            assertThat(cli.jsonLines("query", BOTH, "--as-of", between)).isEqualTo(second);
            cli.call("resume", "shares").succeeded();
            assertThat(cli.jsonLines("query", BOTH)).isEqualTo(third);
            assertThat(cli.jsonLines("query", BOTH, "--at-version", 2)).isEqualTo(second);
            assertThat(cli.jsonLines("query", BOTH, "--as-of", between)).isEqualTo(second);
            cli.call("query", BOTH, "--as-of", "2001-01-01").failedWith(ErrorCode.VERSION_GONE);
            cli.call("query", TABLE, "--at-version", 4).failedWith(ErrorCode.VERSION_UNKNOWN);
            cli.call("query", TABLE, "--at-version", 0).failedWith(ErrorCode.VERSION_UNKNOWN);

            List<Map<String, Object>> fourth = after("UPDATE accounts SET cents = 0 WHERE id = 3", TABLE);
            Cli.patiently().until(() -> "failed".equals(cli.status("shares").get("state")));
            assertThat(cli.call("query", BOTH).failedWith(ErrorCode.VIEW_FAILED).err())
                    .contains("DIVISION_BY_ZERO", "up to 3");
            assertThat(cli.jsonLines("query", BOTH, "--at-version", 3)).isEqualTo(third);
            assertThat(cli.jsonLines("query", TABLE)).isEqualTo(fourth);
            engine.stop().failedWith(ErrorCode.DIVISION_BY_ZERO);
        }
        cli.call("detach", "--source", database.url()).succeeded();

        Cli backup = new Cli(folder.resolve("copy"));
        cli.call("backup", backup.store()).succeeded();
        for (Cli still : List.of(cli, backup)) {
            assertThat(still.jsonLines("query", BOTH, "--at-version", 2)).isEqualTo(second);
            assertThat(still.jsonLines("query", TABLE)).isEqualTo(after("", TABLE));
            // The pin is later, so the stop has let the table's first version go. The view still has it.
            assertThat(still.call("query", TABLE, "--at-version", 1)
                            .failedWith(ErrorCode.VERSION_GONE)
                            .err())
                    .contains("oldest: 2");
            assertThat(still.jsonLines("query", "SELECT share FROM shares ORDER BY id", "--at-version", 1))
                    .containsExactly(Map.of("share", 60), Map.of("share", 30));
        }
        cli.call("verify").succeeded();
    }

    @Test
    void aColumnThatTheSourceHasConvertedHasItsNewValues() throws IOException, SQLException {
        database.execute("CREATE TABLE accounts (id int PRIMARY KEY, memo int, cents int);"
                + "INSERT INTO accounts VALUES (1, 7, 10)");
        Cli cli = new Cli(folder).withFlow("CREATE TABLE accounts (memo int);" + VIEW);
        cli.catchUp(database.url());
        List<Map<String, Object>> rows = after(
                "ALTER TABLE accounts ALTER memo TYPE text USING 'x'; INSERT INTO accounts VALUES (2, 'y', 20)", TABLE);
        cli.catchUp(database.url());
        cli.call("detach", "--source", database.url()).succeeded();

        assertThat(cli.jsonLines("query", TABLE)).isEqualTo(rows);
        assertThat(cli.jsonLines("query", "SELECT memo FROM accounts WHERE id = 1"))
                .containsExactly(Map.of("memo", "x"));
    }

    @Test
    void aColumnThatTheLogLeavesOutIsNeverStale() throws IOException, SQLException {
        database.execute(
                "CREATE TABLE accounts (id int PRIMARY KEY, cents int, twice int GENERATED ALWAYS AS (2 * cents) STORED);"
                        + "INSERT INTO accounts VALUES (1, 10)");
        Cli cli = new Cli(folder).withFlow("CREATE TABLE accounts (twice int);" + VIEW);
        cli.catchUp(database.url());
        database.execute("UPDATE accounts SET cents = 20");
        cli.catchUp(database.url());
        cli.call("detach", "--source", database.url()).succeeded();

        cli.call("query", "SELECT twice FROM accounts").failedWith(ErrorCode.VALUE_UNAVAILABLE);
    }

    @Test
    void thereMustBeAStore() {
        new Cli(folder).call("query", "SELECT 1").failedWith(ErrorCode.STORE_MISSING);
    }

    private List<Map<String, Object>> after(String change, String query) throws SQLException {
        database.execute(change);
        try (Connection connection = database.connect()) {
            return Json.answer(connection, query);
        }
    }
}
