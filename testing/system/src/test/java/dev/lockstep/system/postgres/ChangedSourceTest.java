package dev.lockstep.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Bank;
import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The source changes its schema, loses the slot or is another database, and the way out works. */
class ChangedSourceTest {
    private final Bank bank = new Bank(10);
    private Cli cli;

    @BeforeEach
    void snapshot(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow(Bank.flowOf("spread", "entries"));
        cli.catchUp(bank.url());
    }

    @AfterEach
    void end() {
        bank.close();
    }

    private Cli.Result run(Bank source) {
        return cli.call("run", cli.flow(), "--source", source.url(), "--until-idle");
    }

    @Test
    void aDroppedColumnFailsItsReadersAloneAndNamesTheDifference() throws Exception {
        String everything = "SELECT * FROM accounts";
        cli.withFlow("CREATE MATERIALIZED VIEW everything AS " + everything).catchUp(bank.url());
        bank.database().execute("ALTER TABLE accounts DROP note");
        bank.post(2);

        assertThat(run(bank).failedWith(ErrorCode.SCHEMA_CHANGED).err())
                .contains("view: everything", "column: note")
                .doesNotContain("Taking a snapshot");
        assertThat(cli.revisions("spread"))
                .noneMatch(revision -> revision.commit().containsKey("repair"));
        cli.call("rebuild", "everything", "--source", bank.url()).succeeded();

        assertThat(cli.jsonLines("show", "everything")).containsExactlyInAnyOrderElementsOf(bank.answer(everything));
        bank.assertEveryRevisionIsRight(cli, "spread");
    }

    @Test
    void anAddedColumnDisturbsNobodyAndIsNotNullInOldRows() throws Exception {
        String query = "SELECT id, fee FROM accounts";
        try (Cli.Background engine = cli.follow(bank.url())) {
            bank.database().execute("ALTER TABLE accounts ADD fee int DEFAULT 7");
            bank.post(2);
            cli.awaitRevision("spread", 2);
            cli.withFlow("CREATE MATERIALIZED VIEW fees AS " + query)
                    .call("activate", cli.flow())
                    .succeeded();
            engine.stop().succeeded();
        }

        assertThat(cli.jsonLines("show", "fees")).containsExactlyInAnyOrderElementsOf(bank.answer(query));
        bank.assertEveryRevisionIsRight(cli, "spread");
    }

    @Test
    void anotherDatabaseIsRefusedUntilTheStoreStartsOver() {
        try (Bank other = new Bank(20)) {
            assertThat(run(other).failedWith(ErrorCode.SOURCE_MISMATCH).err())
                    .contains("lockstep rebuild --all --source");
            startOverFrom(other);
        }
    }

    private void startOverFrom(Bank source) {
        Object identity = cli.status("entries").get("identity");
        source.startPosting();
        cli.call("rebuild", "--all", "--source", source.url()).succeeded();
        source.stopPosting();
        source.post(2);
        run(source).succeeded();

        source.assertEveryRevisionIsRight(cli, "spread");
        source.assertEveryRevisionIsRight(cli, "entries");
        cli.call("deltas", "entries", "--after", 0, "--identity", identity).failedWith(ErrorCode.VIEW_RESET);
    }
}
