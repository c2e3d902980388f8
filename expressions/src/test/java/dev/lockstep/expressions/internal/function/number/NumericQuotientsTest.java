package dev.lockstep.expressions.internal.function.number;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import java.math.BigDecimal;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The general division is checked against PostgreSQL with the other expressions. This holds the quick one to it. */
class NumericQuotientsTest {
    @Test
    void anAverageInLongsEqualsTheGeneralDivision() {
        Random random = new Random(1);
        RowWriter row = new RowWriter();
        int written = 0;
        for (int i = 0; i < 100_000; i++) {
            long sum = random.nextLong() >> random.nextInt(64);
            long count = 1 + (random.nextLong() >>> (31 + random.nextInt(33)));
            int scale = random.nextInt(24);
            if (NumericQuotients.writeAverage(sum, scale, count, row)) {
                Number expected = Decimals.divide(BigDecimal.valueOf(sum, scale), BigDecimal.valueOf(count));
                assertThat(RowReader.valuesOf(row.finish()))
                        .as("%d e-%d / %d", sum, scale, count)
                        .containsExactly(expected);
                written++;
            }
        }
        assertThat(written).isGreaterThan(30_000);
    }
}
