package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetentionCommandsTest {
    private static final String TOTALS = "branch_totals";

    private final Bank bank = new Bank(10);
    private Cli cli;

    @BeforeEach
    void writeFlow(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow(Bank.flowOf(TOTALS, "entries"));
    }

    @AfterEach
    void end() {
        bank.close();
    }

    private int oldest(String view) {
        return (Integer) cli.status(view).get("oldest");
    }

    private String now() {
        return bank.database().column("SELECT clock_timestamp()").get(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1s", "4kb"})
    void historyGoesButForWhatIsPinned(String limit) throws SQLException {
        cli.catchUp(bank.url());
        bank.post(3);
        List<Map<String, Object>> pinned = bank.answer(Bank.VIEWS.get(TOTALS));
        String then = now();
        cli.catchUp(bank.url());
        cli.call("pin", TOTALS, "audit").succeeded();

        try (Cli.Background engine = cli.follow(bank.url(), "--retain", limit)) {
            bank.startPosting();
            Cli.patiently().until(() -> oldest("entries") > 10 && oldest(TOTALS) >= 3);
            assertThat(oldest(TOTALS)).isEqualTo(3);
            assertThat(cli.jsonLines("show", TOTALS, "--as-of", then)).containsExactlyInAnyOrderElementsOf(pinned);

            cli.call("unpin", TOTALS, "audit").succeeded();
            Cli.patiently().until(() -> oldest(TOTALS) > 3);
            bank.stopPosting();
            engine.stop().succeeded();
        }
        cli.catchUp(bank.url());

        String left = "oldest: " + oldest(TOTALS);
        assertThat(List.of(
                        cli.call("show", TOTALS, "--revision", 3),
                        cli.call("show", TOTALS, "--as-of", then),
                        cli.call("deltas", TOTALS, "--after", 3)))
                .allSatisfy(asked -> assertThat(
                                asked.failedWith(ErrorCode.REVISION_GONE).err())
                        .contains(left));
        assertThat(cli.jsonLines("show", TOTALS))
                .containsExactlyInAnyOrderElementsOf(bank.answer(Bank.VIEWS.get(TOTALS)));
        cli.call("verify").succeeded();
    }

    @Test
    void asOfGivesWhatPostgresGaveAtThatTime() throws SQLException {
        cli.catchUp(bank.url());
        Map<String, List<Map<String, Object>>> answers = new LinkedHashMap<>();
        for (int moment = 0; moment < 4; moment++) {
            answers.put(now(), bank.answer(Bank.VIEWS.get("entries")));
            bank.post(2);
        }
        cli.catchUp(bank.url());

        answers.forEach((time, rows) ->
                assertThat(cli.jsonLines("show", "entries", "--as-of", time)).isEqualTo(rows));
    }
}
