package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.Events.ITEMS;
import static dev.lockstep.debezium.json.internal.Events.event;
import static dev.lockstep.debezium.json.internal.Events.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.debezium.json.internal.scan.ByteSpan;
import dev.lockstep.debezium.json.internal.value.IsoTime;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.internal.source.SourceRunner;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Expected values are what PostgreSQL prints for the value that was sent. */
class ValuesTest {
    private static final Map<String, Type> MODIFIED_TYPES = Stream.of(
                    Type.numeric(12, 2),
                    Type.numeric(3, 2),
                    Type.numeric(8, 0),
                    Type.numeric(5, -2),
                    Type.numeric(38, 10),
                    Type.varchar(3),
                    Type.character(3),
                    Type.enumOf("mood", List.of("sad")),
                    Type.arrayOf(Type.varchar(3)),
                    Type.timestamp(Kind.TIMESTAMP, 0),
                    Type.timestamp(Kind.TIMESTAMP, 3))
            .collect(Collectors.toMap(Type::name, Function.identity()));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    boolean          | false                          | false
                    boolean          | 1                              | true
                    smallint         | -32768                         | -32768
                    bigint           | -9223372036854775808           | -9223372036854775808
                    numeric(12,2)    | "AeI6"                         | 1234.50
                    numeric(12,2)    | "\\/w=="                       | -0.01
                    numeric(12,2)    | 3                              | 3.00
                    numeric(12,2)    | 1.005                          | 1.01
                    numeric(12,2)    | -1.005                         | -1.01
                    numeric(12,2)    | -0.004                         | 0.00
                    numeric(12,2)    | 1.0E7                          | 10000000.00
                    numeric(12,2)    | "1.5"                          | 1.50
                    numeric(12,2)    | "NAN"                          | NaN
                    numeric(12,2)    | {"scale":3,"value":"BNc="}     | 1.24
                    numeric(5,-2)    | 12350                          | 12400
                    numeric(38,10)   | 123456789012345678             | 123456789012345678.0000000000
                    numeric          | 3.14000                        | 3.14000
                    numeric          | "NEGATIVE_INFINITY"            | -Infinity
                    numeric          | {"value":"AQ==","scale":-2}    | 100
                    real             | 3.140000104904175              | 3.14
                    real             | "NaN"                          | NaN
                    double precision | -0.0                           | -0
                    double precision | 1.0E-300                       | 1e-300
                    text             | ""                             | ``
                    text             | "é \\"\\ud83d\\ude00\\" \\\\"  | é "😀" \\
                    varchar(3)       | "ééé"                          | ééé
                    date             | -1                             | 1969-12-31
                    date             | "2024-02-29"                   | 2024-02-29
                    date             | "2024-02-29Z"                  | 2024-02-29
                    date             | "-infinity"                    | -infinity
                    timestamp        | 0                              | 1970-01-01 00:00:00
                    timestamp        | "2024-02-29T12:34:56.5Z"       | 2024-02-29 12:34:56.5
                    timestamp        | "2024-02-29 12:34:56"          | 2024-02-29 12:34:56
                    timestamp(0)     | "2024-02-29T12:34:56.5"        | 2024-02-29 12:34:57
                    timestamptz      | "2024-02-29T12:34:56+02:00"    | 2024-02-29 10:34:56+00
                    timestamptz      | "+10000-01-01T00:00:00Z"       | 10000-01-01 00:00:00+00
                    timestamptz      | "-0043-03-15T12:00:00.000000Z" | 0044-03-15 12:00:00+00 BC
                    uuid | "{A0EEBC999C0B4EF8BB6D6BB9BD380A11}"       | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
                    bytea            | ""                             | \\x
                    other            | {"a": [1.50, {"b":null}]}      | {"a": [1.50, {"b":null}]}
                    other            | "a\\"b\\ud800"                 | "a\\"b\\ud800"
                    other            | -1e999                         | -1e999
                    other            | true                           | true
                    char(3)          | "é"                            | `é  `
                    jsonb            | "{\\"b\\":1e2,\\"a\\":2}"      | {"a": 2, "b": 100}
                    time             | "10:15:30.5Z"                  | 10:15:30.5
                    time             | "25:00:00"                     | <undecodable>
                    interval         | "P1Y2M-3DT4H5M6.78S"           | 1 year 2 mons -3 days +04:05:06.78
                    interval         | 86400000000                    | <undecodable>
                    mood             | "glad"                         | <undecodable>
                    varchar(3)[]     | [ "a b" , null ]               | {"a b",NULL}
                    varchar(3)[]     | ["four"]                       | <undecodable>
                    varchar(3)[]     | [["a"]]                        | <undecodable>
                    varchar(3)[]     | "e2F9"                         | <undecodable>
                    """)
    void reads(String type, String json, String expected) {
        assertThat(decode(type(type), json, null)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    boolean          | 2                           | VALUE_INVALID      | not a value of type boolean
                    integer          | 1.5                         | VALUE_INVALID      | not a value of type integer
                    integer          | "1"                         | VALUE_INVALID      | not a value
                    smallint         | 32768                       | VALUE_OUT_OF_RANGE | smallint
                    bigint           | 9223372036854775808         | VALUE_OUT_OF_RANGE | bigint
                    numeric(3,2)     | 9.995                       | VALUE_OUT_OF_RANGE | numeric(3,2)
                    numeric(12,2)    | 1e999999999                 | VALUE_OUT_OF_RANGE | overflows
                    numeric(12,2)    | "POSITIVE_INFINITY"         | VALUE_OUT_OF_RANGE | numeric(12,2)
                    numeric(12,2)    | "twelve"                    | VALUE_INVALID      | twelve
                    numeric(12,2)    | ""                          | VALUE_INVALID      | invalid input
                    numeric(12,2)    | {"scale":2}                 | VALUE_INVALID      | not a value
                    numeric(12,2)    | [1]                         | VALUE_INVALID      | not a value
                    numeric(8,0)     | "1234"                      | VALUE_INVALID      | decimal.handling.mode
                    numeric          | "AeI6"                      | VALUE_INVALID      | decimal.handling.mode
                    numeric          | "1234"                      | VALUE_INVALID      | decimal.handling.mode
                    real             | 1e39                        | VALUE_OUT_OF_RANGE | real
                    double precision | "AeI6"                      | VALUE_INVALID      | not a value
                    text             | 5                           | VALUE_INVALID      | not a value
                    text             | "\\ud800"                   | VALUE_INVALID      | Unicode
                    varchar(3)       | "four"                      | VALUE_OUT_OF_RANGE | too long
                    char(3)          | "four"                      | VALUE_OUT_OF_RANGE | too long
                    jsonb            | "{"                         | VALUE_INVALID      | invalid input
                    date             | "2023-02-29"                | VALUE_OUT_OF_RANGE | 2023-02-29
                    date             | ""                          | VALUE_INVALID      | invalid input
                    date             | 1709210096789               | VALUE_OUT_OF_RANGE | date
                    timestamp        | 1709210096789               | VALUE_INVALID      | time.precision.mode
                    timestamp        | 1709210096789012345         | VALUE_INVALID      | time.precision.mode
                    timestamp(3)     | 1709210096789012            | VALUE_INVALID      | time.precision.mode
                    timestamp(3)     | 253402214400000             | VALUE_INVALID      | time.precision.mode
                    timestamp        | "2024-02-29T12:34:56+02:00" | VALUE_INVALID      | timestamptz
                    timestamptz      | "2024-02-29T25:00:00Z"      | VALUE_OUT_OF_RANGE | field value out of range
                    uuid             | "a0eebc99"                  | VALUE_INVALID      | invalid input
                    bytea            | "deadbeef"                  | VALUE_INVALID      | binary.handling.mode
                    bytea            | "3q2-7+=="                  | VALUE_INVALID      | binary.handling.mode
            time             | 45296789                    | VALUE_INVALID      | time.precision.mode
            timestamp        | {"year":2024,"month":2}     | VALUE_INVALID      | not a value
                    """)
    void refuses(String type, String json, ErrorCode code, String cause) {
        LockstepException error = catchThrowableOfType(LockstepException.class, () -> decode(type(type), json, null));

        assertThat(error).hasMessageContaining(cause);
        assertThat(error.code()).isEqualTo(code);
        assertThat(error.facts())
                .containsEntry(Fact.LINE, "1")
                .containsEntry(Fact.TABLE, "items")
                .containsEntry(Fact.COLUMN, "v");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    numeric(12,2) | bytes  | org.apache.kafka.connect.data.Decimal   | "1234"     | -2658.82
                    numeric       | bytes  | org.apache.kafka.connect.data.Decimal   | "BNc="     | 1.239
                    numeric(8,0)  | string |                                         | "1234"     | 1234
                    bytea         | bytes  |                                         | "abcd"     | \\x69b71d
                    timestamp     | int64  | org.apache.kafka.connect.data.Timestamp | 1500       | 1970-01-01 00:00:01.5
                    timestamp     | int64  | io.debezium.time.NanoTimestamp          | 1500000000 | 1970-01-01 00:00:01.5
                    timestamp(3)  | int64  | io.debezium.time.MicroTimestamp         | 1500400    | 1970-01-01 00:00:01.5
                    """)
    void anEmbeddedSchemaSaysHowToRead(String type, String connectType, String name, String json, String expected) {
        assertThat(decode(type(type), json, field(connectType, name))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    integer   | int32 | io.debezium.time.Date                 | 19782
                    date      | int64 | io.debezium.time.Timestamp            | 19782
                    timestamp | int64 | io.debezium.time.MicroTime            | 19782
                    text      | bytes | org.apache.kafka.connect.data.Decimal | "AeI6"
                    integer   | bytes | org.apache.kafka.connect.data.Decimal | "AeI6"
                    """)
    void aSnapshotRowWhoseSchemaHasAnotherTypeIsRefused(String type, String connectType, String name, String json) {
        assertThat(catchThrowableOfType(
                        LockstepException.class, () -> decode("r", type(type), json, field(connectType, name))))
                .hasMessageContaining(name);
    }

    @Property(tries = 300)
    void decimalsAgreeWithBigDecimal(
            @ForAll long bits,
            @ForAll @IntRange(max = 63) int shift,
            @ForAll @IntRange(max = 20) int sentScale,
            @ForAll @IntRange(max = 20) int declaredScale) {
        BigDecimal sent = BigDecimal.valueOf(bits >> shift, sentScale);
        String base64 = Base64.getEncoder().encodeToString(sent.unscaledValue().toByteArray());
        String expected = sent.setScale(declaredScale, RoundingMode.HALF_UP).toPlainString();
        Type type = Type.numeric(40, declaredScale);

        assertThat(decode(type, sent.toPlainString(), null)).isEqualTo(expected);
        assertThat(decode(type, json("{'scale':" + sentScale + ",'value':'" + base64 + "'}"), null))
                .isEqualTo(expected);
    }

    @Property(tries = 300)
    void floatsAgreeWithTheJdk(
            @ForAll long bits, @ForAll @IntRange(max = 63) int shift, @ForAll @IntRange(max = 18) int scale) {
        String sent = BigDecimal.valueOf(bits >> shift, scale).toPlainString();

        assertThat(Double.parseDouble(decode(Type.DOUBLE, sent, null))).isEqualTo(Double.parseDouble(sent));
        assertThat(Float.parseFloat(decode(Type.of(Kind.REAL), sent, null))).isEqualTo(Float.parseFloat(sent));
    }

    @Property(tries = 300)
    void isoTimestampsAgreeWithTheJdk(
            @ForAll @LongRange(min = -200_000_000_000_000_000L, max = 900_000_000_000_000_000L) long micros) {
        Instant sent = Instant.EPOCH.plus(micros / 1000, ChronoUnit.MILLIS).plusNanos(micros % 1000 * 1000);
        assertThat(IsoTime.parse(ByteSpan.of(sent.toString()), Type.of(Kind.TIMESTAMPTZ)))
                .isEqualTo(micros);
    }

    private static Type type(String name) {
        return Stream.of(Kind.values())
                .filter(kind -> kind.sqlName().equals(name))
                .map(Type::of)
                .findFirst()
                .orElseGet(() -> MODIFIED_TYPES.get(name));
    }

    private static String field(String connectType, String name) {
        return json("{'type':'" + connectType + (name == null ? "" : "','name':'" + name)
                + "','parameters':{'scale':'3'},'field':'v'}");
    }

    private static String decode(Type type, String value, String field) {
        return decode("c", type, value, field);
    }

    private static String decode(String op, Type type, String value, String field) {
        String line = event(op, "null", "{'v': " + value + " }", "");
        if (field != null) {
            line = json("{'payload':" + line + ",'schema':{'fields':[{'fields':[" + field + "],'field':'after'}]}}");
        }
        MemoryStore store = new MemoryStore(MemoryStore.table(ITEMS.name(), 0, MemoryStore.column("v", type)));
        try (EventFile source = EventFile.of("value", new ByteArrayInputStream(line.getBytes(UTF_8)), notice -> {})) {
            SourceRunner.run(source, store, true);
        }
        return store.rows(0).get(0).get(0);
    }
}
