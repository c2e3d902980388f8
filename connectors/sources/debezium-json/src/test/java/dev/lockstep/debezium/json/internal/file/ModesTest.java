package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.MemoryStore.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.debezium.json.internal.Events;
import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The same rows as Debezium writes them in each of its modes, against what PostgreSQL prints of them. */
class ModesTest extends EventFileFixture {
    static final List<String> MODES = List.of(
            "adaptive",
            "adaptive_time_microseconds",
            "connect",
            "isostring",
            "microseconds",
            "nanoseconds",
            "structured");
    static final Relation TABLE = MemoryStore.table(
            RelationName.of("modes"),
            1,
            column("id", Type.INTEGER),
            column("n", Type.numeric(12, 2)),
            column("free", Type.NUMERIC),
            column("d", Type.of(Kind.DATE)),
            column("t", Type.of(Kind.TIME)),
            column("t3", Type.timestamp(Kind.TIME, 3)),
            column("ts", Type.of(Kind.TIMESTAMP)),
            column("ts3", Type.timestamp(Kind.TIMESTAMP, 3)),
            column("tz", Type.of(Kind.TIMESTAMPTZ)),
            column("iv", Type.INTERVAL),
            column("by", Type.of(Kind.BYTEA)));

    /** To save room, the file has the schema once, on its first line. */
    static List<String> recording(String mode, boolean withSchemas) throws IOException {
        List<String> lines =
                RecordingsTest.resource("modes/" + mode + ".jsonl").lines().toList();
        return lines.stream()
                .skip(1)
                .map(payload -> withSchemas && payload.contains("\"op\"")
                        ? "{\"schema\":" + lines.get(0) + ",\"payload\":" + payload + "}"
                        : payload)
                .toList();
    }

    /** In the last columns is what the mode loses, as a regular expression and what takes its place. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            adaptive                   | precise | bytes           | 1 year.*78;-1 days.*?5 | <undecodable>
            adaptive_time_microseconds | string  | base64          |                        |
            connect                    | double  | hex             | (?<=,100)              | .0
            isostring                  | precise | base64-url-safe |                        |
            microseconds               | string  | hex             |                        |
            nanoseconds                | double  | bytes           | (?<=,100)              | .0
            structured                 | precise | base64          |                        |
            """)
    void withSchemasOrWithTheModesStated(String times, String decimals, String binary, String lost, String instead)
            throws IOException {
        String printed = RecordingsTest.resource("modes/final.csv");
        List<String> expected = (lost == null ? printed : printed.replaceAll(lost.replace(';', '|'), instead))
                .lines()
                .toList();

        settings = ConnectorSettings.of(Map.of("binary.handling.mode", binary));
        assertThat(rowsOf(recording(times, true))).isEqualTo(expected);

        settings = ConnectorSettings.of(Map.of(
                "time.precision.mode", times, "decimal.handling.mode", decimals, "binary.handling.mode", binary));
        assertThat(rowsOf(recording(times, false))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"adaptive", "adaptive_time_microseconds", "connect", "nanoseconds", "microseconds"})
    void withNeitherTheMessageNamesTheSetting(String mode) {
        assertThatThrownBy(() -> rowsOf(recording(mode, false))).hasMessageContaining("--debezium time.precision.mode");
    }

    @ParameterizedTest
    @CsvSource({"6, 1709210096789, milliseconds", "3, 1709210096789012, microseconds"})
    void aCountThatDoesNotSuitTheDeclaredPrecisionIsRefused(int precision, long count, String unit) {
        settings = RecordingsTest.RECORDED;
        store = new MemoryStore(
                MemoryStore.table(Events.ITEMS.name(), 0, column("t", Type.timestamp(Kind.TIMESTAMP, precision))));

        assertThatThrownBy(() -> run(Events.event("c", "null", "{'t':" + count + "}", "")))
                .hasMessageContaining("looks like " + unit);
    }

    @Test
    void bytesThatCanOnlyBeHexSettleLaterOnes() throws IOException {
        store = new MemoryStore(MemoryStore.table(Events.ITEMS.name(), 0, column("b", Type.of(Kind.BYTEA))));
        run(Events.event("c", "null", "{'b':'ff'}", ""));
        run(Events.event("c", "null", "{'b':'abcd'}", ""));

        assertThat(store.rows(0)).containsExactly(List.of("\\xff"), List.of("\\xabcd"));
    }

    @Test
    void anUnsignedBigintThatHasWrappedAroundIsRefused() throws IOException {
        store = new MemoryStore(MemoryStore.table(Events.ITEMS.name(), 0, column("n", Type.numeric(20, 0))));
        run(Events.event("c", "null", "{'n':9223372036854775807}", ",'pos':4"));

        assertThatThrownBy(() -> run(Events.event("c", "null", "{'n':-1}", ",'pos':9")))
                .hasMessageContaining("bigint.unsigned.handling.mode=precise");
        assertThat(store.rows(0)).containsExactly(List.of("9223372036854775807"));
    }

    /** The doubles 1e-7 and 12345678.9 as Debezium's binlog client writes them, beside an integer and a string. */
    @Test
    void aDoubleInMysqlsJsonIsAsTheServerPrintsIt() throws IOException {
        String small = "0.0000000999999999999999954748111825886258685613938723690807819366455078125";
        String large = "12345678.90000000037252902984619140625";
        store = new MemoryStore(MemoryStore.table(Events.ITEMS.name(), 0, column("j", Type.JSONB)));

        run(Events.event(
                "c", "null", "{'j':'[%s,%s,9223372036854775808,\\'%2$s\\']'}".formatted(small, large), ",'pos':4"));

        assertThat(store.rows(0))
                .containsExactly(List.of("[0.0000001, 12345678.9, 9223372036854775808, \"" + large + "\"]"));
    }

    @Test
    void mysqlCountsEveryTimeInMicroseconds() throws IOException {
        settings = RecordingsTest.RECORDED;
        store = new MemoryStore(MemoryStore.table(Events.ITEMS.name(), 0, column("t", Type.timestamp(Kind.TIME, 0))));
        run(Events.event("c", "null", "{'t':30000000}", ",'pos':4"));

        assertThat(store.rows(0)).containsExactly(List.of("00:00:30"));
    }

    @ParameterizedTest
    @CsvSource({
        "decimal.handling.mode, exact",
        "message.key.columns, id",
        "message.key.columns, (:id",
        "unavailable.value.placeholder, x",
        "skipped.operations, d"
    })
    void aSettingThatCannotBeFollowedIsRefused(String name, String value) {
        assertThatThrownBy(() -> ConnectorSettings.of(Map.of(name, value))).hasMessageContaining(name);
    }

    private List<String> rowsOf(List<String> records) throws IOException {
        write("");
        store = new MemoryStore(TABLE);
        run(records.toArray(String[]::new));
        return store.rows(0).stream()
                .map(row -> String.join(
                        ",", row.stream().map(cell -> cell == null ? "" : cell).toList()))
                .toList();
    }
}
