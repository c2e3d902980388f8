package dev.lockstep.format.internal.type;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IsoDateTimeTest {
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

            assertThat(timestamp(text)).isEqualTo(second * 1_000_000 + micros);
            assertThat(timestamp(time.toLocalDate().toString()))
                    .isEqualTo(time.toLocalDate().toEpochDay() * 86_400_000_000L);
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
        assertThat(timestamp(text)).isEqualTo(IsoDateTime.NO_MATCH);
    }

    @Test
    void readsTheLongAndNegativeYearsThatJavaPrints() {
        Random random = new Random(1);
        for (int round = 0; round < 5_000; round++) {
            long reach = round % 2 == 0 ? 3_000_000_000L : 4_000_000;
            long day = random.nextLong(-reach, reach);
            byte[] text = LocalDate.ofEpochDay(day).toString().getBytes(UTF_8);
            assertThat(IsoDateTime.day(text, 0, text.length)).isEqualTo(day);
        }
    }

    @ParameterizedTest
    @CsvSource({"-838:59:59.5, -PT838H59M59.5S", "00:00:00, PT0S", "-00:00:00.000001, -PT0.000001S", "24:00:00, PT24H"})
    void readsDurationsBeyondADay(String text, Duration expected) {
        assertThat(IsoDateTime.duration(text.getBytes(UTF_8), 0, text.length())).isEqualTo(expected.toNanos() / 1000);
    }

    /** The text lies among digits, which the parser must not read. */
    private static long timestamp(String text) {
        return IsoDateTime.timestamp(("11" + text + "11").getBytes(UTF_8), 2, 2 + text.length());
    }
}
