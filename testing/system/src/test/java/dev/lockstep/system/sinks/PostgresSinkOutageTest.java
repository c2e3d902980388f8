package dev.lockstep.system.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Bank;
import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.jdbc.PostgresSink;
import dev.lockstep.spi.sink.SinkContext;
import dev.lockstep.testing.ScratchDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sink loses its engine, its connection and its claim, while PostgreSQL keeps writing. */
class PostgresSinkOutageTest {
    private static final String SINK_SESSIONS =
            "FROM pg_stat_activity WHERE application_name = 'lockstep sink' AND datname = current_database()";

    private final Bank bank = new Bank(10);
    private final ScratchDatabase database = bank.database();
    private Cli cli;

    @BeforeEach
    void load(@TempDir Path folder) throws IOException {
        cli = new Cli(folder)
                .withFlow(Bank.flowOf("branch_totals", "spread")
                        + "CREATE MATERIALIZED VIEW amounts AS SELECT amount % 5 AS amount FROM history;");
        cli.catchUp(bank.url(), "--sink", bank.url());
    }

    @AfterEach
    void end() {
        bank.close();
    }

    /** Checks that the tables are what PostgreSQL gave after their positions' transactions, and gives the least revision. */
    private int look() {
        String[] found = database.column("""
                WITH held (view, answer) AS (
                    SELECT 'branch_totals', to_jsonb(t) FROM lockstep.branch_totals t
                    UNION ALL SELECT 'spread', to_jsonb(t) FROM lockstep.spread t),
                due AS (
                    SELECT view, answer FROM answers JOIN lockstep._lockstep_positions USING (view)
                    WHERE xid = coalesce(transaction::bigint, (SELECT min(xid) FROM answers)))
                SELECT concat_ws(' ', min(revision),
                    (SELECT count(*) FROM ((TABLE held EXCEPT ALL TABLE due) UNION ALL (TABLE due EXCEPT ALL TABLE held)) d),
                    (SELECT count(*) FROM lockstep.amounts) - min(revision) FILTER (WHERE view = 'amounts'), count(DISTINCT version))
                FROM lockstep._lockstep_positions""").get(0).split(" ", -1);
        assertThat(found[1]).as("rows that differ").isEqualTo("0");
        assertThat(found[2]).as("amounts beyond one a revision").isEqualTo("0");
        assertThat(found[3]).as("versions among the tables").isEqualTo("1");
        return Integer.parseInt(found[0]);
    }

    private void lookUntilFurther() {
        int goal = look() + 5;
        Cli.patiently().until(() -> look() >= goal);
    }

    private void catchUpWithoutAReload() {
        bank.stopPosting();
        Cli.Result run = cli.call("run", cli.flow(), "--source", bank.url(), "--until-idle", "--sink", bank.url());
        assertThat(run.succeeded().err()).doesNotContain("sink postgres");
        assertThat(database.column("SELECT count(*) FROM history")).containsExactly(Integer.toString(look()));
    }

    @Test
    void theBooksBalanceAtEveryLook() throws Exception {
        bank.startPosting();
        for (int life = 0; life < 2; life++) {
            Process engine = cli.start("run", "run", cli.flow(), "--source", bank.url(), "--sink", bank.url());
            try {
                for (int cut = 0; cut < 2; cut++) {
                    lookUntilFurther();
                    assertThat(database.column("SELECT pg_terminate_backend(pid, 60000) " + SINK_SESSIONS))
                            .contains("t");
                }
                lookUntilFurther();
            } finally {
                engine.destroyForcibly().waitFor();
            }
            assertThat(cli.folder().resolve("run.err"))
                    .content()
                    .contains("reached again")
                    .doesNotContain("loaded again");
        }
        catchUpWithoutAReload();
    }

    @Test
    void retentionSparesASinkThatIsAway() {
        try (Cli.Background engine = cli.follow(bank.url(), "--retain", "4kb")) {
            bank.startPosting();

            cli.awaitRevision("spread", 100);
            engine.stop().succeeded();
        }
        assertThat(cli.status("spread")).containsEntry("oldest", 0);

        try (Cli.Background engine = cli.follow(bank.url(), "--retain", "4kb", "--sink", bank.url())) {
            Cli.patiently().until(() -> (Integer) cli.status("spread").get("oldest") > 0);
            assertThat(engine.stop().succeeded().err()).doesNotContain("sink postgres");
        }
        catchUpWithoutAReload();
    }

    @Test
    void aSlotIsCreatedWhileTheSinkWrites() throws IOException {
        database.execute("CREATE TABLE tellers (id int PRIMARY KEY); INSERT INTO tellers VALUES (7)");
        try (Cli.Background engine = cli.follow(bank.url(), "--sink", bank.url())) {
            bank.startPosting();
            lookUntilFurther();
            cli.withFlow("CREATE MATERIALIZED VIEW staff AS SELECT id FROM tellers;");
            cli.call("activate", cli.flow()).succeeded();
            Cli.patiently()
                    .until(() -> database.column("SELECT view FROM lockstep._lockstep_positions")
                            .contains("staff"));
            assertThat(database.column("TABLE lockstep.staff")).containsExactly("7");
            engine.stop().succeeded();
        }
    }

    @Test
    void aBlockedSinkStallsNeitherTheViewsNorAStop() throws SQLException {
        try (Connection locker = database.connect();
                Statement statement = locker.createStatement();
                Cli.Background engine = cli.follow(bank.url(), "--sink", bank.url())) {
            statement.execute("BEGIN; LOCK lockstep.spread IN SHARE MODE");
            bank.post(1);
            Cli.patiently()
                    .until(() -> !database.column("SELECT pid " + SINK_SESSIONS + " AND wait_event_type = 'Lock'")
                            .isEmpty());
            bank.post(2);
            cli.awaitRevision("spread", 3);
            engine.stop().succeeded();
            assertThat(look()).isZero();
        }
        catchUpWithoutAReload();
    }

    @Test
    void aStalePublisherIsFenced() {
        try (Cli.Background engine = cli.follow(bank.url(), "--sink", bank.url())) {
            bank.startPosting();
            lookUntilFurther();
            UUID store = UUID.fromString(database.column("SELECT store FROM lockstep._lockstep_publisher")
                    .get(0));
            PostgresSink.to(bank.url())
                    .open(new SinkContext(store, notice -> {}, abort -> {}))
                    .close();
            int fencedAt = look();

            engine.end().failedWith(ErrorCode.SINK_FENCED);
            assertThat(look()).isEqualTo(fencedAt);
        }
        catchUpWithoutAReload();
    }
}
