package dev.lockstep.system.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Revision;
import dev.lockstep.system.crash.Victim;
import dev.lockstep.testing.ScratchMySql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writers move money between accounts while the engine and the server are killed. No transfer is lost, repeated or split. */
class MySqlLedgerTest {
    private static final int ACCOUNTS = 200;
    private static final int WRITERS = 4;
    private static final String[] OPTIONS = {
        "--max-binlog-size=65536", "--sync-binlog=1", "--innodb-flush-log-at-trx-commit=1"
    };

    /** Entries have no key, so one that is applied twice stays there to be counted. */
    private static final String FLOW = """
    CREATE MATERIALIZED VIEW ledger AS
    SELECT held, moved, entries FROM (SELECT sum(balance) AS held, sum(received) AS moved FROM accounts) a,
      (SELECT count(*) AS entries FROM entries) e;
    CREATE MATERIALIZED VIEW balances AS SELECT id, balance FROM accounts;
    """;

    @TempDir
    Path folder;

    private final AtomicBoolean isWriting = new AtomicBoolean(true);
    private final List<Process> engines = new ArrayList<>();

    @AfterEach
    void end() {
        isWriting.set(false);
        engines.forEach(engine -> engine.destroyForcibly().onExit().join());
    }

    @Test
    void everyRevisionIsOneWholeTransfer() throws Exception {
        try (ScratchMySql server = ScratchMySql.start(OPTIONS)) {
            ScratchMySql.Database bank = server.createDatabase();
            bank.execute("""
    CREATE TABLE accounts (id int PRIMARY KEY, balance bigint NOT NULL DEFAULT 100, received int NOT NULL DEFAULT 0);
    CREATE TABLE entries (account int); CREATE TABLE notes (account int); INSERT INTO accounts (id) VALUES\s"""
                    + IntStream.range(0, ACCOUNTS)
                            .mapToObj(id -> "(" + id + ")")
                            .collect(joining(",")));
            List<CompletableFuture<Void>> writers = IntStream.range(0, WRITERS)
                    .mapToObj(number -> CompletableFuture.runAsync(
                            () -> write(bank, new Random(Victim.SEED + number)), task -> new Thread(task).start()))
                    .toList();
            Cli cli = new Cli(folder).withFlow(FLOW);
            Process engine = startEngine(cli, bank);
            cli.awaitMoreRevisions("ledger", 50);

            cli.withFlow(FLOW + "CREATE MATERIALIZED VIEW noted AS SELECT count(*) AS notes FROM notes")
                    .call("activate", cli.flow())
                    .succeeded();
            for (int kill = 0; kill < 4 * Integer.getInteger("rounds", 1); kill++) {
                if (kill % 4 == 2) {
                    server.crashAndRestart(OPTIONS);
                } else {
                    engine.destroyForcibly().waitFor();
                    engine = startEngine(cli, bank);
                }
                cli.awaitMoreRevisions("ledger", 100);
            }
            cli.call("verify", "--source", bank.url()).succeeded();
            engine.destroyForcibly().waitFor();
            isWriting.set(false);
            writers.forEach(CompletableFuture::join);
            cli.catchUp(bank.url());

            assertWholeTransfers(
                    cli,
                    Integer.parseInt(bank.column("SELECT count(*) FROM entries").get(0)));
            assertThat(cli.jsonLines("show", "balances").stream().map(row -> row.get("id") + " " + row.get("balance")))
                    .containsExactlyElementsOf(
                            bank.column("SELECT CONCAT(id, ' ', balance) FROM accounts ORDER BY id"));
            assertThat(cli.jsonLines("show", "noted").get(0).get("notes"))
                    .hasToString(bank.column("SELECT count(*) FROM notes").get(0));
        }
    }

    private Process startEngine(Cli cli, ScratchMySql.Database bank) throws IOException {
        engines.add(cli.start("run", "run", cli.flow(), "--source", bank.url(), "--memory", "1m"));
        return engines.get(engines.size() - 1);
    }

    private static void assertWholeTransfers(Cli cli, int transfers) {
        List<Revision> revisions = cli.revisions("ledger");
        int entries = (Integer) revisions.get(0).side("after").get(0).get("entries");
        List<Map<String, Object>> rows = new ArrayList<>();
        for (Revision revision : revisions) {
            entries += revision.commit().get("transaction") == null ? 0 : 1;
            revision.applyTo(rows);
            assertThat(rows).containsExactly(Map.of("held", ACCOUNTS * 100, "moved", entries, "entries", entries));
        }
        assertThat(entries).isEqualTo(transfers);
        assertThat(MySqlTransactionsTest.repairs(cli, "ledger")).isEmpty();
        System.out.println(revisions.size() + " revisions are right");
    }

    /** One transfer in ten is rolled back. A deadlock or a crash of the server only loses a writer its connection. */
    private void write(ScratchMySql.Database bank, Random random) {
        while (isWriting.get()) {
            try (Connection connection = bank.connect();
                    Statement statement = connection.createStatement()) {
                while (isWriting.get()) {
                    statement.execute("""
    BEGIN; UPDATE accounts SET balance = balance - %1$d WHERE id = %2$d; INSERT INTO entries VALUES (%2$d); DO SLEEP(0.02);
    UPDATE accounts SET balance = balance + %1$d, received = received + 1 WHERE id = %3$d; INSERT INTO notes VALUES (%3$d); %4$s""".formatted(
                                    1 + random.nextInt(50),
                                    random.nextInt(ACCOUNTS),
                                    random.nextInt(ACCOUNTS),
                                    random.nextInt(10) == 0 ? "ROLLBACK" : "COMMIT"));
                }
            } catch (SQLException e) {
                Cli.patiently()
                        .ignoreExceptions()
                        .until(() ->
                                !isWriting.get() || !bank.column("SELECT 1").isEmpty());
            }
        }
    }
}
