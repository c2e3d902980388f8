package dev.lockstep.system.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Bank;
import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.ViewDescriptor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The engine's process ends in the midst of a view's start, while PostgreSQL keeps writing. */
class KilledProcessTest {
    private static final int ACCOUNTS = 20_000;
    private static final int ACCOUNTS_FOR_A_LONG_BACKFILL = 300_000;

    @TempDir
    Path folder;

    private final List<Process> started = new ArrayList<>();
    private Bank bank;
    private Cli cli;

    @AfterEach
    void end() throws InterruptedException {
        for (Process process : started) {
            process.destroyForcibly().waitFor();
        }
        bank.close();
    }

    /** A copy of the accounts has the valve's mark only if a view reads its column. */
    private static String flowOf(String... views) {
        return Bank.flowOf(views)
                + (List.of(views).contains("spread")
                        ? "CREATE MATERIALIZED VIEW notes AS SELECT count(note) FROM accounts;"
                        : "");
    }

    private void open(int accounts, String... views) throws IOException {
        cli = new Cli(folder).withFlow(flowOf(views));
        bank = new Bank(accounts);
        bank.database().execute("UPDATE accounts SET note = '%s' WHERE id = %d".formatted(Valve.MARK, accounts / 2));
        // The update has moved the row to the table's end, and this puts it back in the middle.
        bank.database().execute("CLUSTER accounts USING accounts_pkey");
        bank.startPosting();
    }

    private Process startEngine(String source) throws IOException {
        Process engine = cli.start("run", "run", cli.flow(), "--source", source, "--memory", "1m");
        started.add(engine);
        return engine;
    }

    private Cli.Background activateSpread() throws IOException {
        cli.awaitRevision("branch_totals", 1);
        return cli.withFlow(flowOf("branch_totals", "spread")).inBackground("activate", cli.flow());
    }

    private void restartAndCheck() {
        try (Cli.Background engine = cli.follow(bank.url())) {
            cli.awaitMoreRevisions("spread", 5);
            engine.stop().succeeded();
        }
        bank.stopPosting();
        cli.catchUp(bank.url());
        bank.assertEveryRevisionIsRight(cli, "branch_totals");
        bank.assertEveryRevisionIsRight(cli, "spread");
        cli.call("verify", "--source", bank.url()).succeeded();
        assertThat(bank.database().column("SELECT 1 FROM pg_replication_slots WHERE database = current_database()"))
                .hasSize(1);
    }

    private ViewDescriptor spread() {
        return new RevisionStore(cli.store()).view("spread").descriptor();
    }

    @Test
    void killedInTheFirstSnapshot() throws Exception {
        open(ACCOUNTS, "branch_totals", "spread");
        try (Valve valve = new Valve(bank.database())) {
            Process engine = startEngine(valve.url());
            valve.awaitHolding();
            cli.call("verify", "--source", bank.url()).failedWith(ErrorCode.VIEW_NOT_READY);
            engine.destroyForcibly().waitFor();
        }

        cli.call("show", "branch_totals").failedWith(ErrorCode.VIEW_NOT_READY);
        cli.call("show", "spread").failedWith(ErrorCode.VIEW_NOT_READY);
        restartAndCheck();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void endedInTheSnapshotOfALaterTable(boolean killed) throws Exception {
        open(ACCOUNTS, "branch_totals");
        try (Valve valve = new Valve(bank.database())) {
            Process engine = startEngine(valve.url());
            Cli.Background activate = activateSpread();
            valve.awaitHolding();
            cli.awaitMoreRevisions("branch_totals", 5);
            if (killed) {
                engine.destroyForcibly().waitFor();
            } else {
                engine.destroy();
                assertThat(engine.waitFor()).isZero();
            }
            activate.end().failedWith(ErrorCode.ENGINE_STOPPED);
        }

        assertThat(spread().hasBasis()).isFalse();
        assertThat(cli.call("activate", cli.flow()).succeeded().out())
                .contains("spread is backfilling, and waits for a snapshot, which `lockstep run` takes");
        restartAndCheck();
    }

    @Test
    void killedInABackfill() throws Exception {
        open(ACCOUNTS_FOR_A_LONG_BACKFILL, "branch_totals");
        Process engine = startEngine(bank.url());
        Cli.Background activate = activateSpread();
        Cli.patiently().until(() -> !cli.status("spread").isEmpty() && spread().hasBasis());
        // The source and the backfill take turns, so the backfill has moved too.
        cli.awaitMoreRevisions("branch_totals", 3);
        engine.destroyForcibly().waitFor();
        activate.end().failedWith(ErrorCode.ENGINE_STOPPED);

        ViewDescriptor begun = spread();
        assertThat(cli.status("spread")).containsEntry("state", "backfilling").containsEntry("revision", null);
        restartAndCheck();
        assertThat(spread()).as("it goes on from the same basis").isEqualTo(begun);
    }
}
