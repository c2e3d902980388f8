package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.audit.Audit;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.PostgresSource;
import dev.lockstep.spi.internal.source.SourceSnapshot;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceContext;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifySourceTest {
    private final Bank bank = new Bank(100);
    private Cli cli;

    @BeforeEach
    void snapshot(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow(Bank.flowOf("branch_totals", "spread", "entries"));
        bank.post(2);
        cli.catchUp(bank.url());
    }

    @AfterEach
    void end() {
        bank.close();
    }

    private Cli.Result verify() {
        return cli.call("verify", "--source", bank.url());
    }

    @Test
    void aStoreEqualsASourceThatKeepsWriting() {
        bank.startPosting();
        assertThat(verify().succeeded().out()).contains("table public.accounts: equals the source's 100 rows");
        try (Cli.Background engine = cli.follow(bank.url())) {
            cli.awaitMoreRevisions("entries", 5);
            assertThat(verify().succeeded().out())
                    .contains("table public.history: equals", "view entries: revisions 0 to");
            engine.stop().succeeded();
        }
    }

    @Test
    void rowsThatTheStreamMissedAreNamedAndARebuildMendsThem() throws SQLException {
        bank.database().execute("""
                UPDATE accounts SET balance = 9 WHERE id = 40;
                DELETE FROM accounts WHERE id = 50;
                INSERT INTO accounts VALUES (700, 0, 0, '');
                INSERT INTO history VALUES (2);
                """);
        skipTheBacklog();

        assertThat(verify().failedWith(ErrorCode.SOURCE_DIFFERS).out().lines().filter(line -> line.startsWith("table")))
                .containsExactlyInAnyOrder(
                        "table public.branches: equals the source's 3 rows",
                        "table public.accounts: (id)=(40) differs in balance",
                        "table public.accounts: (id)=(50) is only in the store",
                        "table public.accounts: (id)=(700) is only in the source",
                        "table public.history: (amount)=(2) is only in the source");

        cli.call("rebuild", "--all", "--source", bank.url()).succeeded();
        verify().succeeded();
        assertThat(cli.jsonLines("show", "spread"))
                .containsExactlyInAnyOrderElementsOf(bank.answer(Bank.VIEWS.get("spread")));
    }

    /** Moves the store and its slot to the end of the log, as only a fault of Lockstep's own could. */
    private void skipTheBacklog() {
        String slot = "FROM pg_replication_slots WHERE database = current_database()";
        Cli.patiently()
                .until(() -> bank.database()
                        .column("SELECT 1 " + slot + " AND active")
                        .isEmpty());
        String end = bank.database()
                .column("SELECT (pg_replication_slot_advance(slot_name, pg_current_wal_lsn())).end_lsn " + slot)
                .get(0);
        try (Engine engine = Engine.open(cli.store(), Settings.inline(1 << 20, Clock.systemUTC(), notice -> {}))) {
            SourceContext context = engine.sourceContext();
            String moved = context.store().position().orElseThrow().replaceFirst("[^:]*$", end);
            context.writer().write(context.writer().newBatch().commit(null, null, moved));
            context.writer().flush();
        }
    }

    @Test
    void aTableThatIsRepairedIsComparedAndOneThatIsLostIsAFault() {
        bank.database().execute("ALTER TABLE accounts ALTER balance TYPE int USING balance + 1");
        assertThat(verify().succeeded().out()).contains("table public.accounts: equals the source's 100 rows");

        bank.database().execute("DROP TABLE branches CASCADE");

        assertThat(verify().failedWith(ErrorCode.TABLE_NOT_COMPARED).err()).contains("table: public.branches");
        cli.call("verify", "spread", "--source", bank.url()).succeeded();
    }

    @Test
    void aTableThatIsGoneBeforeTheEngineNoticesDoesNotHideTheOthers(@TempDir Path work) {
        bank.database().execute("DROP TABLE branches");
        List<TypedTable> tables =
                new StoreFolder(cli.store()).catalog().current().followedFor(Optional.empty());
        List<String> findings = new ArrayList<>();
        Settings settings = Settings.inline(1 << 20, Clock.systemUTC(), notice -> {});

        try (PostgresSource source = PostgresSource.of(bank.url(), Map.of(), notice -> {});
                SourceSnapshot snapshot = source.snapshot(tables);
                Audit audit = new Audit(cli.store(), work, settings, findings::add)) {
            audit.compare(tables, snapshot, 1);

            assertThat(audit.faults())
                    .singleElement()
                    .extracting(LockstepException::report)
                    .asString()
                    .contains("SCHEMA_CHANGED", "table: public.branches");
        }
        assertThat(findings)
                .containsExactly(
                        "table public.accounts: equals the source's 100 rows",
                        "table public.history: equals the source's 2 rows");
    }
}
