package dev.lockstep.benchmarks.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class UsageTest {
    @Test
    void cpuIsUserPlusSystemTime() {
        assertThat(GnuTime.parse("12.50 1.25 8.00 524288\n")).isEqualTo(new Usage(13.75, 8, 512));
    }

    @Test
    void theMedianIsTakenMeasureByMeasure() {
        List<Usage> samples = List.of(new Usage(1, 20, 900), new Usage(9, 10, 200), new Usage(2, 90, 100));

        assertThat(Usage.median(samples)).isEqualTo(new Usage(2, 20, 200));
        assertThat(Usage.median(samples.subList(0, 2))).isEqualTo(new Usage(5, 15, 550));
    }
}
