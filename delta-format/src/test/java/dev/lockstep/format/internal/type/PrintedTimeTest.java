package dev.lockstep.format.internal.type;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrintedTimeTest {
    @Test
    void readsWhatJavaPrints() {
        Random random = new Random(1);
        long first = Instant.parse("0001-01-01T00:00:00Z").getEpochSecond();
        long last = Instant.parse("9999-12-31T23:59:59Z").getEpochSecond();
        for (int round = 0; round < 5_000; round++) {
            long second = random.nextLong(first, last + 1);
            int unit = (int) Math.pow(10, round % 7);
            int micros = random.nextInt(1_000_000) / unit * unit;
            LocalDateTime time = LocalDateTime.ofEpochSecond(second, micros * 1000, ZoneOffset.UTC);
            String text = DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ');

            assertThat(PrintedTime.read(round % 2 == 0 ? text : text + "+00")).hasValue(second * 1_000_000 + micros);
            assertThat(PrintedTime.read(time.toLocalDate().toString()))
                    .hasValue(time.toLocalDate().toEpochDay() * 86_400_000_000L);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "0000-01-01",
                "2023-02-29",
                "2024-00-10",
                "2024-13-01",
                "2024-01-00",
                "2024-01-01+00",
                "2024-01-01 BC",
                "2024-01-01 24:00:00",
                "2024-01-01 10:60:00",
                "2024-01-01 10:00:60",
                "2024-01-01 10:00:00.",
                "2024-01-01 10:00:00+02",
                "2024-01-01 10:00:00+00:30",
                "2024-01-01 10:00:00.1234567",
                "2024-01-0x"
            })
    void leavesAllElseToTheGeneralParser(String text) {
        assertThat(PrintedTime.read(text)).isEmpty();
    }
}
