package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Views come and go through a running engine's socket and on a stopped store. */
class LifecycleCommandsTest {
    private static final String TOTALS = "branch_totals";

    enum Engine {
        RUNNING,
        STOPPED
    }

    private final Bank bank = new Bank(100);
    private Cli cli;
    private Optional<Cli.Background> engine = Optional.empty();

    @BeforeEach
    void snapshot(@TempDir Path folder) throws IOException {
        // Too deep for the address of a socket.
        cli = new Cli(Files.createDirectory(folder.resolve("deep".repeat(30))))
                .withFlow(Bank.flowOf(TOTALS, "entries"));
        cli.catchUp(bank.url());
    }

    @AfterEach
    void end() {
        engine.ifPresent(Cli.Background::close);
        bank.close();
    }

    private void use(Engine mode) {
        engine = mode == Engine.RUNNING ? Optional.of(cli.follow(bank.url())) : Optional.empty();
    }

    private void postAndPublish(int transactions) {
        int revision = (Integer) cli.status("entries").get("revision");
        bank.post(transactions);
        if (engine.isEmpty()) {
            cli.catchUp(bank.url());
        }
        cli.awaitRevision("entries", revision + transactions);
    }

    /** Every command is safe to repeat, and then says the same. */
    private String twice(Object... arguments) {
        String answer = cli.call(arguments).succeeded().out();
        assertThat(cli.call(arguments).succeeded().out()).isEqualTo(answer);
        return answer.strip();
    }

    @ParameterizedTest
    @EnumSource
    void aResumedViewPublishesEveryRevisionThatItMissed(Engine mode) throws IOException {
        use(mode);
        cli.withFlow("CREATE MATERIALIZED VIEW child AS SELECT sum(balance) FROM branch_totals");
        assertThat(twice("activate", cli.flow())).isEqualTo("child is running at revision 0");
        assertThat(twice("pause", TOTALS)).isEqualTo("branch_totals is paused at revision 0");
        postAndPublish(4);
        assertThat(cli.status(TOTALS)).containsEntry("state", "paused").containsEntry("revision", 0);
        assertThat(twice("rebuild", "child"))
                .isEqualTo(
                        "child is running at revision 0, and its rebuild waits for another view that is paused or has failed");

        assertThat(twice("resume", TOTALS)).isEqualTo("branch_totals is running at revision 4");
        bank.assertEveryRevisionIsRight(cli, TOTALS);
        assertThat(cli.status("child")).doesNotContainKey("rebuild");
        cli.call("retire", TOTALS).failedWith(ErrorCode.VIEW_IN_USE);
    }

    @ParameterizedTest
    @EnumSource
    void aRebuildResetsReadersAndARetirementEndsThem(Engine mode) {
        use(mode);
        postAndPublish(2);
        Object identity = cli.status(TOTALS).get("identity");
        assertThat(twice("pin", TOTALS, "audit", "--revision", 1))
                .isEqualTo("branch_totals is pinned from revision 1 as audit");
        cli.call("retire", TOTALS).failedWith(ErrorCode.VIEW_IN_USE);
        cli.call("unpin", TOTALS, "audit").succeeded();

        assertThat(twice("rebuild", TOTALS)).isEqualTo("branch_totals is running at revision 0");
        postAndPublish(2);
        cli.awaitRevision(TOTALS, 2);
        bank.assertEveryRevisionIsRight(cli, TOTALS);
        cli.call("deltas", TOTALS, "--after", 1, "--identity", identity).failedWith(ErrorCode.VIEW_RESET);

        Path files =
                cli.store().resolve("views").resolve((String) cli.status(TOTALS).get("identity"));
        assertThat(files).exists();
        assertThat(twice("retire", TOTALS)).isEqualTo("branch_totals is retired");
        cli.call("show", TOTALS).failedWith(ErrorCode.VIEW_RETIRED);
        Cli.patiently().until(() -> Files.notExists(files));
    }

    @ParameterizedTest
    @EnumSource
    void changedSqlNeedsReplace(Engine mode) throws Exception {
        use(mode);
        postAndPublish(2);
        String changed = "SELECT max(balance) FROM branches";
        cli.withFlow("CREATE MATERIALIZED VIEW branch_totals AS " + changed);

        cli.call("activate", cli.flow()).failedWith(ErrorCode.VIEW_CHANGED);
        assertThat(twice("activate", cli.flow(), "--replace")).isEqualTo("branch_totals is running at revision 0");
        assertThat(cli.jsonLines("show", TOTALS)).isEqualTo(bank.answer(changed));
    }

    @ParameterizedTest
    @EnumSource
    void tablesJoinUnderLoadWithNoGapAndNoOverlap(Engine mode) throws IOException {
        cli.call("retire", "entries").succeeded();
        cli.withFlow(Bank.flowOf(TOTALS)).catchUp(bank.url());
        assertThat(bank.database().column("SELECT tablename FROM pg_publication_tables"))
                .containsExactly("branches");
        use(mode);
        bank.startPosting();

        cli.withFlow(Bank.flowOf(TOTALS, "entries", "spread"));
        cli.call("activate", cli.flow(), "--source", bank.url()).succeeded();
        cli.call("rebuild", "spread", "--source", bank.url()).succeeded();
        bank.stopPosting();
        bank.post(3);
        engine.ifPresent(running -> running.stop().succeeded());
        cli.catchUp(bank.url());

        Bank.VIEWS.keySet().forEach(view -> bank.assertEveryRevisionIsRight(cli, view));
    }

    @Test
    void onlyItsOwnerReachesTheSocketAndItGoesWithTheEngine() throws IOException {
        use(Engine.RUNNING);
        Path control = cli.store().resolve("control");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(control)))
                .isEqualTo("rwx------");

        engine.orElseThrow().stop().succeeded();
        assertThat(control).doesNotExist();
    }

    @Test
    void aRunningEngineRefusesToCopyFromAnotherDatabase() {
        use(Engine.RUNNING);
        Object identity = cli.status(TOTALS).get("identity");
        try (Bank other = new Bank(100)) {
            cli.call("rebuild", "--all", "--source", other.url()).failedWith(ErrorCode.SOURCE_MISMATCH);
        }
        assertThat(cli.status(TOTALS)).containsEntry("identity", identity).doesNotContainKey("rebuild");
    }
}
