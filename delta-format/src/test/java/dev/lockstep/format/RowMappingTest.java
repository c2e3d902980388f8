package dev.lockstep.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.EncodedRow;
import dev.lockstep.format.internal.delivery.JavaValues;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RowMappingTest {
    private static final Type REAL = Type.of(Kind.REAL);
    private static final Type TIMESTAMPTZ = Type.of(Kind.TIMESTAMPTZ);
    private static final Type STATUS = Type.enumOf("status", List.of("open", "in transit", "lost"));
    private static final String ID = "123e4567-e89b-12d3-a456-426614174000";

    private enum Status {
        OPEN,
        IN_TRANSIT
    }

    private record Cell(String name, Type type, @Nullable Object value) {}

    private static Row row(Cell... cells) {
        List<Column> columns = Stream.of(cells)
                .map(cell -> new Column(cell.name(), cell.type(), true))
                .toList();
        RowWriter writer = new RowWriter();
        for (int index = 0; index < cells.length; index++) {
            writer.putValue(JavaValues.stored(columns.get(index), cells[index].value()));
        }
        return new EncodedRow(new SchemaColumns(new Schema(columns, Optional.empty())), writer.finish());
    }

    private static Row one(Type type, @Nullable Object value) {
        return row(new Cell("c", type, value));
    }

    private static void assertRefused(ThrowingCallable mapping, @Nullable String column, String words) {
        assertThatThrownBy(mapping).isInstanceOfSatisfying(LockstepException.class, error -> {
            assertThat(error.code()).isEqualTo(ErrorCode.ROW_MAPPING_FAILED);
            assertThat(error.facts().get(Fact.COLUMN)).isEqualTo(column);
            assertThat(error.plainMessage()).contains(words);
        });
    }

    static Stream<Arguments> conversions() {
        return Stream.of(
                arguments(Type.BIGINT, "7", 7),
                arguments(Type.INTEGER, "7", 7L),
                arguments(Type.INTEGER, "1", true),
                arguments(Type.INTEGER, "7", "7"),
                arguments(Type.BIGINT, "9007199254740992", 0x1p53),
                arguments(Type.NUMERIC, "12.00", (short) 12),
                arguments(Type.NUMERIC, "1e30", BigInteger.TEN.pow(30)),
                arguments(Type.NUMERIC, "1e30", 1e30),
                arguments(Type.NUMERIC, "0.000000010", "0.000000010"),
                arguments(Type.NUMERIC, "3.3333333333333333", 10 / 3.0),
                arguments(Type.NUMERIC, "0", 0.0),
                arguments(Type.NUMERIC, "NaN", Double.NaN),
                arguments(Type.NUMERIC, "9.99", 9.99f),
                arguments(Type.DOUBLE, "0.1", new BigDecimal("0.1")),
                arguments(Type.DOUBLE, "4611686018427387904", 1L << 62),
                arguments(Type.DOUBLE, "-Infinity", Float.NEGATIVE_INFINITY),
                arguments(REAL, "0.5", 0.5),
                arguments(Type.TEXT, ID, UUID.fromString(ID)),
                arguments(Type.of(Kind.UUID), ID, ID),
                arguments(STATUS, "in transit", Status.IN_TRANSIT),
                arguments(Type.character(6), "Open", Status.OPEN),
                arguments(TIMESTAMPTZ, "2024-01-31 10:00:00+02", OffsetDateTime.parse("2024-01-31T08:00Z")),
                arguments(TIMESTAMPTZ, "2024-01-31 10:00:00+02", ZonedDateTime.parse("2024-01-31T08:00Z")),
                arguments(TIMESTAMPTZ, "infinity", OffsetDateTime.MAX),
                arguments(Type.INTERVAL, "2 days -00:00:01.5", Duration.parse("PT47H59M58.5S")),
                arguments(Type.INTERVAL, "14 mons 3 days", Period.of(1, 2, 3)),
                arguments(Type.arrayOf(Type.BIGINT), "{1,2}", new int[] {1, 2}),
                arguments(Type.arrayOf(STATUS), "{open,NULL}", new @Nullable Status[] {Status.OPEN, null}));
    }

    @ParameterizedTest
    @MethodSource("conversions")
    void aValueComesAsAnyClassThatHoldsIt(Type type, String text, Object expected) {
        Object found = one(type, text).get("c", expected.getClass());
        assertThat(found).isEqualTo(expected);
    }

    static Stream<Arguments> losses() {
        return Stream.of(
                arguments(Type.BIGINT, "2147483648", int.class, "cannot hold the value 2147483648"),
                arguments(Type.BIGINT, "9007199254740993", double.class, "cannot hold"),
                arguments(Type.INTEGER, "2", boolean.class, "cannot hold"),
                arguments(Type.INTEGER, null, int.class, "null, which int cannot hold; ask for Integer"),
                arguments(Type.NUMERIC, "9.99", long.class, "cannot hold the value 9.99"),
                arguments(Type.NUMERIC, "1e400", double.class, "cannot hold"),
                arguments(Type.NUMERIC, "1e-400", double.class, "cannot hold"),
                arguments(Type.NUMERIC, "NaN", BigDecimal.class, "cannot hold the value NaN"),
                arguments(Type.DOUBLE, "0.123456789", float.class, "cannot hold"),
                arguments(Type.DOUBLE, "1e300", float.class, "cannot hold"),
                arguments(Type.TEXT, "7", int.class, "String, which is not converted to int"),
                arguments(Type.TEXT, "1-2-3-4-5", UUID.class, "uuid"),
                arguments(STATUS, "lost", Status.class, "'lost'; it has OPEN, IN_TRANSIT"),
                arguments(Type.of(Kind.TIMESTAMP), "2024-01-31 10:00", Instant.class, "not converted"),
                arguments(TIMESTAMPTZ, "2024-01-31 10:00:00+02", LocalDate.class, "not converted"),
                arguments(TIMESTAMPTZ, "infinity", ZonedDateTime.class, "infinite"),
                arguments(Type.INTERVAL, "1 mon", Duration.class, "months"),
                arguments(Type.INTERVAL, "1 hour", Period.class, "time"),
                arguments(Type.arrayOf(Type.INTEGER), "{1,NULL}", int[].class, "null"),
                arguments(Type.arrayOf(Type.INTEGER), "{1,1}", Set.class, "not converted"));
    }

    @ParameterizedTest
    @MethodSource("losses")
    void aConversionThatWouldLoseSomethingIsRefused(Type type, @Nullable String text, Class<?> wanted, String words) {
        assertRefused(() -> one(type, text).get("c", wanted), "c", words);
    }

    static Stream<Arguments> inputs() {
        return Stream.of(
                arguments(TIMESTAMPTZ, OffsetDateTime.parse("2024-01-31T10:00+02:00"), "2024-01-31 08:00:00+00"),
                arguments(
                        TIMESTAMPTZ,
                        ZonedDateTime.parse("2024-07-01T12:00+02:00[Europe/Paris]"),
                        "2024-07-01 10:00+00"),
                arguments(TIMESTAMPTZ, OffsetDateTime.MIN, "-infinity"),
                arguments(Type.INTERVAL, Duration.ofDays(1).minusMillis(500).negated(), "-23:59:59.5"),
                arguments(Type.INTERVAL, Period.of(1, 2, 3), "1 year 2 mons 3 days"),
                arguments(STATUS, Status.IN_TRANSIT, "in transit"),
                arguments(Type.TEXT, Status.IN_TRANSIT, "IN_TRANSIT"),
                arguments(Type.TEXT, 'x', "x"),
                arguments(Type.arrayOf(Type.BIGINT), new int[] {1, 2}, "{1,2}"),
                arguments(Type.arrayOf(STATUS), Set.of(Status.OPEN), "{open}"));
    }

    @ParameterizedTest
    @MethodSource("inputs")
    void theSameClassesCanBeStored(Type type, Object value, String text) {
        assertThat(one(type, value)).isEqualTo(one(type, text));
    }

    private record Order(
            int orderId, Status status, @Nullable Long parent, Optional<String> note, List<Long> lineIds) {}

    @Test
    void aRecordTakesTheColumnsThatAreNamedLikeItsComponents() {
        Row row = row(
                new Cell("note", Type.TEXT, null),
                new Cell("unused", Type.TEXT, "x"),
                new Cell("line_ids", Type.arrayOf(Type.INTEGER), "{1,NULL}"),
                new Cell("order_id", Type.BIGINT, "7"),
                new Cell("STATUS", STATUS, "open"),
                new Cell("parent", Type.INTEGER, null));

        assertThat(row.as(Order.class))
                .isEqualTo(new Order(7, Status.OPEN, null, Optional.empty(), Arrays.asList(1L, null)));
        assertThat(row.getInt("order_id")).isEqualTo(7);
        assertThat(row.get(3, String.class)).isEqualTo("7");
        assertThat(row.isNull("parent")).isTrue();
        assertThatIllegalArgumentException().isThrownBy(() -> row.getLong("orderId"));
    }

    private record Count(int rowCount) {
        Count {
            if (rowCount < 0) {
                throw new IllegalArgumentException("negative");
            }
        }
    }

    @Test
    void oneRecordClassServesRowsOfDifferentColumns() {
        Cell snake = new Cell("row_count", Type.INTEGER, 1);

        assertThat(row(snake).as(Count.class)).isEqualTo(new Count(1));
        assertThat(row(snake, new Cell("rowCount", Type.INTEGER, 2)).as(Count.class))
                .isEqualTo(new Count(2));
        assertRefused(() -> row(snake, new Cell("rowcount", Type.INTEGER, 2)).as(Count.class), null, "several");
        assertRefused(() -> one(Type.INTEGER, 1).as(Count.class), null, "Count.rowCount; the row has c");
        assertRefused(() -> row(new Cell("row_count", Type.INTEGER, null)).as(Count.class), "row_count", "null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> row(new Cell("row_count", Type.INTEGER, -1)).as(Count.class))
                .withMessage("negative");
    }

    @Test
    void aMapKeepsTheColumnsOrderAndTheirNulls() {
        Cell last = new Cell("a", Type.TEXT, null);

        assertThat(row(new Cell("z", Type.INTEGER, 1), last).toMap()).containsExactly(entry("z", 1), entry("a", null));
        assertRefused(() -> row(last, last).toMap(), "a", "alias");
    }
}
