package dev.lockstep.debezium.json.internal.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.debezium.json.internal.scan.JsonScanner;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainCellDecoderTest {
    private final RowWriter row = new RowWriter();

    @Test
    void everyDayOfFourCenturiesIsTheCalendars() {
        PlainCellDecoder date = new PlainCellDecoder(Type.of(Kind.DATE));
        LocalDate.of(1, 1, 1).datesUntil(LocalDate.of(402, 1, 1)).forEach(day -> {
            assertThat(date.write(valueOf("\"" + day + '"'), row)).isTrue();
            assertThat(RowReader.valuesOf(row.finish())).containsExactly(day.toEpochDay());
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"2023-02-29\"",
                "\"2024-13-01\"",
                "\"2024-04-31\"",
                "\"999x-01-01\"",
                "\"2024-1x-01\"",
                "\"2024-01-00\"",
                "\"2024/01/01\"",
                "2024010100"
            })
    void whatIsNoDateGoesTheLongWay(String json) {
        assertThat(new PlainCellDecoder(Type.of(Kind.DATE)).write(valueOf(json), row))
                .isFalse();
        assertThat(row.finish()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"2147483648", "1.0", "1e2", "\"1\"", "null", "1234567890123456789"})
    void whatIsNoIntegerGoesTheLongWay(String json) {
        assertThat(new PlainCellDecoder(Type.INTEGER).write(valueOf(json), row)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"01", "-", "-.5", "1.", ".5", "+1", "\"a\\n\"", "\"é\"", "\"a"})
    void whatNeedsTheScannerIsNotPlain(String json) {
        assertThat(new JsonValue().readPlain(lineOf(json), 0)).isFalse();
    }

    private static JsonValue valueOf(String json) {
        JsonScanner scanner = new JsonScanner();
        scanner.start(lineOf(json), 0, 0);
        JsonValue value = new JsonValue();
        value.read(scanner);
        return value;
    }

    private static byte[] lineOf(String json) {
        return (json + "\n" + " ".repeat(JsonScanner.SLACK_BYTES)).getBytes(UTF_8);
    }
}
