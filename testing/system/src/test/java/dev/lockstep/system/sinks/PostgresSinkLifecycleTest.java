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
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of the sink's tables as views and the destination change. */
class PostgresSinkLifecycleTest {
    private static final String TOTALS = "branch_totals";
    private static final String TABLE = "lockstep." + TOTALS;

    private final Bank bank = new Bank(10);
    private final ScratchDatabase database = bank.database();
    private Cli cli;

    @BeforeEach
    void writeFlow(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow(Bank.flowOf(TOTALS));
    }

    @AfterEach
    void end() {
        bank.close();
    }

    private Cli.Result run(String sink) {
        return cli.call("run", cli.flow(), "--source", bank.url(), "--until-idle", "--replace", "--sink", sink);
    }

    private Cli.Result run() {
        return run(bank.url());
    }

    private void define(String query) throws IOException {
        cli.withFlow("CREATE MATERIALIZED VIEW " + TOTALS + " AS " + query + ";");
    }

    private void assertTableHolds(String query) throws SQLException {
        assertThat(bank.answer("TABLE " + TABLE)).containsExactlyInAnyOrderElementsOf(bank.answer(query));
    }

    private List<String> position(String column) {
        return database.column("SELECT " + column + " FROM lockstep._lockstep_positions");
    }

    @Test
    void writingToTheSourceMakesNoRevisionsAndSuitsAPublicationOfAllTables() throws Exception {
        database.execute("CREATE PUBLICATION everything FOR ALL TABLES");
        run().succeeded();
        bank.post(3);
        run().succeeded();
        run().succeeded();

        assertTableHolds(Bank.VIEWS.get(TOTALS));
        assertThat(cli.status(TOTALS)).containsEntry("revision", 3);
        assertThat(position("revision")).containsExactly("3");
        assertThat(position("transaction")).isEqualTo(database.column("SELECT max(xid) FROM answers"));

        cli.withFlow(Bank.flowOf(TOTALS)
                + "CREATE MATERIALIZED VIEW echo AS SELECT revision FROM lockstep._lockstep_positions;");
        assertThat(run().failedWith(ErrorCode.SINK_REFUSED).err()).contains("loop");

        cli.call("retire", "echo").succeeded();
        cli.withFlow(Bank.flowOf(TOTALS)).catchUp(bank.url());
        bank.post(1);
        run().succeeded();
        assertTableHolds(Bank.VIEWS.get(TOTALS));
    }

    @Test
    void aRebuildKeepsTheTableWhileItsColumnsStay() throws Exception {
        bank.post(3);
        run().succeeded();
        database.execute("CREATE INDEX mine ON " + TABLE + " (balance); CREATE VIEW report AS TABLE " + TABLE);

        String keyless = "SELECT branch AS id, balance FROM accounts";
        define(keyless);
        run().succeeded();
        assertTableHolds(keyless);
        assertThat(database.column("SELECT to_regclass('lockstep.mine')")).doesNotContainNull();

        String narrower = "SELECT id FROM accounts";
        define(narrower);
        assertThat(run().failedWith(ErrorCode.SINK_VIEW_FAILED).err()).contains("view report depends");
        assertTableHolds(keyless);
        database.execute("DROP VIEW report");
        run().succeeded();
        assertTableHolds(narrower);
    }

    @Test
    void aFailedOrRetiredViewKeepsItsLastRowsAndSaysSo() throws Exception {
        String query = "SELECT id, 10 / (balance - 2) AS share FROM branches";
        define(query);
        run().succeeded();
        bank.post(1);
        List<Map<String, Object>> last = bank.answer(query);
        bank.post(1);
        run().failedWith(ErrorCode.DIVISION_BY_ZERO);
        assertThat(position("state || ' ' || revision")).containsExactly("failed 1");
        assertThat(position("error").get(0)).startsWith("DIVISION_BY_ZERO");

        cli.call("retire", TOTALS).succeeded();
        cli.withFlow(Bank.flowOf("entries"));
        run().succeeded();
        assertThat(position("view || ' ' || state")).containsExactlyInAnyOrder(TOTALS + " retired", "entries running");
        assertThat(bank.answer("TABLE " + TABLE)).containsExactlyInAnyOrderElementsOf(last);
    }

    @Test
    void rowsThatSomeoneChangedAreLoadedAgain() throws Exception {
        run().succeeded();
        for (String meddling : List.of("UPDATE %s SET balance = -1", "INSERT INTO %s VALUES (9, 9)")) {
            database.execute(meddling.formatted(TABLE));
            bank.post(1);
            assertThat(run().succeeded().err()).contains("loaded again");
            assertTableHolds(Bank.VIEWS.get(TOTALS));
        }
        database.execute("DROP FUNCTION lockstep._lockstep_edited CASCADE; DELETE FROM " + TABLE + " WHERE id = 0");
        assertThat(run().succeeded().err()).contains("loaded again");
        database.execute("UPDATE " + TABLE + " SET balance = -1");
        assertThat(position("state")).containsExactly("reloading");

        database.execute("ALTER TABLE " + TABLE + " ADD note text");
        assertThat(run().failedWith(ErrorCode.SINK_VIEW_FAILED).err()).contains("changed the columns");
        database.execute("DROP TABLE " + TABLE);
        run().succeeded();
        assertTableHolds(Bank.VIEWS.get(TOTALS));
    }

    @Test
    void whatIsNotItsOwnIsLeftAlone(@TempDir Path otherFolder) throws Exception {
        database.execute("CREATE TABLE " + TOTALS + " AS SELECT 7 AS id, 7 AS balance");
        assertThat(run(bank.url() + "?schema=public")
                        .failedWith(ErrorCode.SINK_VIEW_FAILED)
                        .err())
                .contains("did not make");
        assertThat(database.column("SELECT id FROM " + TOTALS)).containsExactly("7");

        run().succeeded();
        cli = new Cli(otherFolder).withFlow(Bank.flowOf(TOTALS));
        assertThat(run().failedWith(ErrorCode.SINK_REFUSED).err()).contains("another store");
        run(bank.url() + "_missing").failedWith(ErrorCode.SINK_REFUSED);
    }

    @Test
    void reservedNamesGetASuffixAndStayApartWhenCutToFit() throws IOException {
        String start = "_lockstep_" + "é".repeat(26);
        cli.withFlow("""
                CREATE MATERIALIZED VIEW "%1$s1" AS SELECT id AS "%1$s1", balance AS "%1$s2" FROM branches;
                CREATE MATERIALIZED VIEW "%1$s2" AS SELECT id AS xmin FROM accounts;
                CREATE MATERIALIZED VIEW _lockstep_positions AS SELECT count(*) FROM accounts;""".formatted(start));
        run().succeeded();
        bank.post(1);
        run().succeeded();

        assertThat(position("relation").stream()
                        .flatMap(table -> database.column("SELECT count(*) FROM " + table).stream()))
                .containsExactlyInAnyOrder("3", "10", "1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres://me:hunter2@127.0.0.1/db", "postgres://me@127.0.0.1/db?key=hunter2"})
    void aBadUrlIsRefusedAndNotRepeated(String url) {
        assertThat(run(url).failedWith(ErrorCode.BAD_ARGUMENT).err()).doesNotContain("hunter2");
    }
}
