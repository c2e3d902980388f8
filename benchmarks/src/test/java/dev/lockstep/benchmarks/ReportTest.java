package dev.lockstep.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.benchmarks.engine.Usage;
import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.InputFiles;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
    private static final Score OURS = new Score("ours", false, 12_000, new Usage(3, 2, 100), new Usage(1, 1, 50));
    private static final Score THRIFTY = new Score("thrifty", true, 12_000, new Usage(6, 8, 800), new Usage(2, 2, 50));
    private static final Score QUICK = new Score("quick", true, 12_000, new Usage(8, 4, 400), new Usage(2, 1, 50));

    @Test
    void ratiosAreNetOfStartUpAndAgainstThePeersBestOnEachMeasure() {
        assertThat(report(OURS, THRIFTY, QUICK)).isEqualToNormalizingWhitespace("""
                q: 12,000 events in 3,000 transactions; 4 result rows, the same in every run
                                                ours  thrifty  quick  ratio to best
                  events per CPU second        6,000    3,000  2,000  2.00x
                  events per wall second      12,000    2,000  4,000  3.00x
                  peak memory, MiB               100      800    400  0.25x
                  gross events per CPU second  4,000    2,000  1,500  2.00x
                  gross events per wall second 6,000    1,500  3,000  2.00x
                  gross CPU seconds             3.00     6.00   8.00
                  gross wall seconds            2.00     8.00   4.00
                  start-up CPU seconds          1.00     2.00   2.00
                  start-up wall seconds         1.00     2.00   1.00
                """);
    }

    @Test
    void aLoneEngineGetsNoRatioAndNoClaimOfAgreement() {
        assertThat(report(OURS)).contains("compared with no other engine").doesNotContain("ratio");
    }

    @Test
    void aRunNoLongerThanItsStartUpGivesNoRateAndNoRatio() {
        Score hidden = new Score("hidden", true, 12_000, new Usage(2, 4, 400), new Usage(3, 1, 50));

        assertThat(report(OURS, THRIFTY, hidden))
                .containsIgnoringWhitespaces("events per CPU second 6,000 3,000 too short too short");
    }

    private static String report(Score... scores) {
        Input input = new Input(new InputFiles(Path.of("input"), List.of()), 12_000, 4);
        return Report.of(new Standings("q", input, 4, List.of(scores)));
    }
}
