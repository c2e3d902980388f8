package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A lost slot and the fresh start after it cost no history, and a pin stands in the way of neither. */
class FormerIdentitiesTest {
    @TempDir
    Path folder;

    private final ScratchDatabase ledger = ScratchPostgres.shared().createDatabase();
    private Cli cli;
    private Object former;
    private String monthEnd;

    @BeforeEach
    void loseTheSlotAndStartOver() throws IOException {
        ledger.execute("CREATE TABLE entries (id int PRIMARY KEY, cents int); INSERT INTO entries VALUES (1, 100)");
        cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW total AS SELECT sum(cents) AS cents FROM entries");
        cli.catchUp(ledger.url());
        ledger.execute("INSERT INTO entries VALUES (2, 20)");
        monthEnd = ledger.column("SELECT clock_timestamp()").get(0);
        ledger.execute("INSERT INTO entries VALUES (3, 3)");
        cli.catchUp(ledger.url());
        cli.call("pin", "total", "month-end", "--revision", 1).succeeded();
        former = cli.status("total").get("identity");
        cli.call("detach", "--source", ledger.url()).succeeded();
        ledger.execute("INSERT INTO entries VALUES (4, 4000)");
        cli.call("rebuild", "--all", "--source", ledger.url()).succeeded();
    }

    @Test
    void theOldHistoryIsReadByIdentityAndByTimeAlsoInABackup() {
        assertThat(cli.jsonLines("show", "total")).containsExactly(Map.of("cents", 4123));
        assertThat(cli.status("total").get("former"))
                .isEqualTo(List.of(Map.of(
                        "identity", former, "revision", 2, "rows", 1, "oldest", 0, "pins", Map.of("month-end", 1))));
        assertThat(cli.call("status").out()).contains("former", former.toString(), "pin month-end at 1");
        assertThat(cli.call("verify").succeeded().out()).contains("former identity " + former);
        Cli backup = new Cli(folder.resolve("copy"));
        cli.call("backup", backup.store()).succeeded();

        for (Cli reader : List.of(cli, backup)) {
            assertThat(reader.jsonLines("show", "total", "--as-of", monthEnd)).containsExactly(Map.of("cents", 120));
            assertThat(reader.jsonLines("show", "total", "--identity", former)).containsExactly(Map.of("cents", 123));
            assertThat(Revision.of(reader.jsonLines("deltas", "total", "--identity", former)))
                    .hasSize(3);
        }
    }

    @Test
    void aProgramThatGoesOnFromItsPositionGetsTheRestAndThenTheReset() {
        Cli.Result rest = cli.call("deltas", "total", "--after", 1, "--identity", former, "--format", "json");

        assertThat(rest.failedWith(ErrorCode.VIEW_RESET).out()).contains("\"after\":{\"cents\":123}");
        cli.call("show", "total", "--identity", UUID.randomUUID()).failedWith(ErrorCode.VIEW_RESET);
    }

    @Test
    void aFormerIdentityCanBePinnedAndItsPinsKeepTheViewFromRetirement() {
        cli.call("pin", "total", "opening", "--identity", former, "--revision", 0)
                .succeeded();
        cli.call("unpin", "total", "month-end").succeeded();
        assertThat(cli.call("retire", "total").failedWith(ErrorCode.VIEW_IN_USE).err())
                .contains("[opening]");
        cli.call("unpin", "total", "opening").succeeded();
        cli.call("retire", "total").succeeded();

        cli.call("show", "total", "--identity", former).failedWith(ErrorCode.VIEW_RETIRED);
    }
}
