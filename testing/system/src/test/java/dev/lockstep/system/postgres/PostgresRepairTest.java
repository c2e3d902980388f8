package dev.lockstep.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Bank;
import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Revision;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that change in PostgreSQL with no event give the views that read them one repair revision, and no wrong one. */
class PostgresRepairTest {
    private static final String TAKEN = "SELECT sum(qty * cents) AS taken FROM sales JOIN prices USING (sku)";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE prices ALTER cents TYPE int USING cents * 100",
                "ALTER TABLE rest SET UNLOGGED; UPDATE prices SET cents = 9 WHERE sku = 2; ALTER TABLE rest SET LOGGED",
                "DROP TABLE first"
            })
    void whatHappensDuringAStopIsRepairedInPlace(String change, @TempDir Path folder) throws Exception {
        try (Bank bank = new Bank(0)) {
            bank.database().execute("""
                    CREATE TABLE prices (sku int PRIMARY KEY, cents int) PARTITION BY LIST (sku);
                    CREATE TABLE first PARTITION OF prices FOR VALUES IN (1); CREATE TABLE rest PARTITION OF prices DEFAULT;
                    CREATE TABLE sales (id int PRIMARY KEY, sku int, qty int);
                    INSERT INTO prices VALUES (1, 5), (2, 7); INSERT INTO sales VALUES (1, 1, 1)""");
            Cli cli = new Cli(folder)
                    .withFlow("CREATE MATERIALIZED VIEW taken AS " + TAKEN
                            + "; CREATE MATERIALIZED VIEW sold AS SELECT count(*) FROM sales");
            cli.catchUp(bank.url());
            Object identity = cli.status("taken").get("identity");

            bank.database().execute(change);
            bank.database().execute("INSERT INTO sales VALUES (2, 2, 3)");
            cli.catchUp(bank.url());

            List<Revision> revisions = cli.revisions("taken");
            assertThat(revisions).hasSize(2);
            assertThat(revisions.get(1).commit()).containsKey("repair").containsEntry("identity", identity);
            assertThat(revisions.get(1).side("after")).isEqualTo(bank.answer(TAKEN));
            assertThat(cli.revisions("sold"))
                    .noneMatch(revision -> revision.commit().containsKey("repair"));
            cli.call("verify", "--source", bank.url()).succeeded();
        }
    }
}
