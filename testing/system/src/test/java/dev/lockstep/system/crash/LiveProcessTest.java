package dev.lockstep.system.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Revision;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The engine and a reader in processes of their own, beside a PostgreSQL that keeps writing. */
class LiveProcessTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String FLOW = """
            CREATE MATERIALIZED VIEW books AS
            SELECT a.total AS accounts, h.total AS history, h.entries
            FROM (SELECT sum(balance) AS total FROM accounts) a,
                 (SELECT coalesce(sum(amount), 0) AS total, count(*) AS entries FROM history) h;
            """;

    private final List<Process> started = new ArrayList<>();
    private ScratchDatabase database;
    private Cli cli;

    @BeforeEach
    void createLedger(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow(FLOW);
        database = ScratchPostgres.shared().createDatabase();
        database.execute("""
                CREATE TABLE accounts AS SELECT id, 0 AS balance FROM generate_series(0, 99) id;
                ALTER TABLE accounts ADD PRIMARY KEY (id);
                CREATE TABLE history (amount int);
                ALTER TABLE history REPLICA IDENTITY FULL;
                """);
    }

    @AfterEach
    void endProcesses() throws InterruptedException {
        for (Process process : started) {
            process.destroyForcibly().waitFor();
        }
    }

    private Process start(String name, Object... arguments) throws IOException {
        started.add(cli.start(name, arguments));
        return started.get(started.size() - 1);
    }

    private Process startEngine() throws IOException {
        return start("run", "run", cli.flow(), "--source", database.url(), "--memory", "1m");
    }

    private void post(int amount) {
        database.execute(
                "UPDATE accounts SET balance = balance + %1$d WHERE id = %1$d %% 100; INSERT INTO history VALUES (%1$d)"
                        .formatted(amount));
    }

    private String output(String file) throws IOException {
        return Files.readString(cli.folder().resolve(file));
    }

    private long revision() {
        return new RevisionStore(cli.store()).view("books").lastRevision();
    }

    @Test
    void aFollowerSeesEachCommitAndBothStopCleanlyOnASignal() throws Exception {
        Process follower = start("deltas", "deltas", "books", "--follow", "--format", "json");
        await().atMost(PATIENCE).until(() -> output("deltas.err").contains("Waiting for view books"));
        Process engine = startEngine();
        await().atMost(PATIENCE).until(() -> output("deltas.out").contains("\"revision\":0,\"commit\""));

        post(5);
        await().atMost(PATIENCE).until(() -> output("deltas.out").contains("\"revision\":1,\"commit\""));
        assertThat(output("deltas.out")).contains("\"after\":{\"accounts\":5,\"history\":5,\"entries\":1}");
        assertThat(cli.call("run", cli.flow(), "--source", database.url()).err())
                .contains("STORE_LOCKED", "process " + engine.pid());

        engine.destroy();
        follower.destroy();
        assertThat(engine.waitFor()).as(output("run.err")).isZero();
        assertThat(follower.waitFor()).isZero();
        assertThat(output("run.err")).contains("snapshot: done, 100 rows", "lockstep detach");

        assertThat(cli.call("detach", "--source", database.url()).succeeded().out())
                .contains("slot", "publication");
        assertThat(database.column("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
                .isEmpty();
    }

    @Test
    void theBooksBalanceAtEveryRevisionThroughKills() throws Exception {
        cli.catchUp(database.url());
        Process follower = start("deltas", "deltas", "books", "--follow", "--format", "json");
        AtomicInteger posted = new AtomicInteger();
        for (int kills = 0; kills < 3; kills++) {
            long target = revision() + 40;
            Process engine = startEngine();
            await().atMost(PATIENCE).pollInterval(Duration.ofMillis(1)).until(() -> {
                post(posted.incrementAndGet());
                return revision() >= target;
            });
            engine.destroyForcibly().waitFor();
        }
        cli.catchUp(database.url());

        List<Revision> revisions = cli.revisions("books");
        assertThat(revisions).hasSize(posted.get() + 1);
        for (int number = 0; number < revisions.size(); number++) {
            int total = number * (number + 1) / 2;
            assertThat(revisions.get(number).side("after"))
                    .containsExactly(Map.of("accounts", total, "history", total, "entries", number));
        }
        String everything = cli.call("deltas", "books", "--format", "json").out();
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(output("deltas.out")).isEqualTo(everything));
        assertThat(follower.isAlive()).isTrue();
    }
}
