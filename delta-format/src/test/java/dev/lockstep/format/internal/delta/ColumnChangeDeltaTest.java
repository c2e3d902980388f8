package dev.lockstep.format.internal.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ColumnChangeDeltaTest {
    private static final Type STAGE = stage("new", "paid");
    private static final Type JSON = Type.of(Kind.JSON);
    private static final Type DATE = Type.of(Kind.DATE);
    private static final String UUID = "00010203-0405-0607-0809-0a0b0c0d0e0f";

    @TempDir
    Path scratch;

    private enum Same {
        IN_JAVA_TOO,
        AS_JSON,
        NOT
    }

    static Stream<Arguments> values() {
        return Stream.of(
                arguments(Type.varchar(5), "small", Type.TEXT, "small", Same.IN_JAVA_TOO),
                arguments(Type.INTEGER, "-7", Type.BIGINT, "-7", Same.AS_JSON),
                arguments(Type.BIGINT, "7", Type.NUMERIC, "7", Same.AS_JSON),
                arguments(Type.BIGINT, "7", Type.numeric(9, 2), "7.00", Same.NOT),
                arguments(Type.numeric(4, 2), "2.50", Type.numeric(9, 2), "2.50", Same.IN_JAVA_TOO),
                // Arrow has the first as a decimal, and the others as text.
                arguments(Type.numeric(4, 2), "2.50", Type.NUMERIC, "2.50", Same.AS_JSON),
                arguments(Type.numeric(39, 2), "2.50", Type.NUMERIC, "2.50", Same.IN_JAVA_TOO),
                arguments(Type.NUMERIC, "2.5", Type.INTEGER, "3", Same.NOT),
                arguments(Type.NUMERIC, "NaN", Type.DOUBLE, "NaN", Same.AS_JSON),
                arguments(Type.of(Kind.REAL), "0.5", Type.DOUBLE, "0.5", Same.AS_JSON),
                arguments(Type.of(Kind.REAL), "0.1", Type.DOUBLE, "0.10000000149011612", Same.NOT),
                arguments(Type.INTEGER, "1", Type.BOOLEAN, "true", Same.NOT),
                arguments(Type.INTEGER, "1", Type.TEXT, "1", Same.NOT),
                arguments(Type.INTEGER, "0", DATE, "1970-01-01", Same.NOT),
                arguments(Type.TEXT, "2024-02-29", DATE, "2024-02-29", Same.AS_JSON),
                arguments(DATE, "2024-02-29", Type.of(Kind.TIMESTAMP), "2024-02-29 00:00", Same.NOT),
                arguments(
                        Type.of(Kind.TIMESTAMP),
                        "2024-02-29 12:30",
                        Type.of(Kind.TIMESTAMPTZ),
                        "2024-02-29 12:30+00",
                        Same.NOT),
                arguments(Type.TEXT, UUID, Type.of(Kind.UUID), UUID, Same.AS_JSON),
                arguments(Type.character(4), "ab  ", Type.TEXT, "ab", Same.NOT),
                arguments(Type.character(2), "ab", Type.TEXT, "ab", Same.IN_JAVA_TOO),
                arguments(JSON, "{\"b\":1,\"a\":2}", Type.JSONB, "{\"a\": 2, \"b\": 1}", Same.AS_JSON),
                arguments(Type.TEXT, "[1]", Type.JSONB, "[1]", Same.NOT),
                arguments(Type.TEXT, "a", Type.JSONB, "\"a\"", Same.AS_JSON),
                arguments(Type.JSONB, "[\"a\", null]", Type.arrayOf(Type.TEXT), "{a,NULL}", Same.AS_JSON),
                arguments(Type.arrayOf(Type.INTEGER), "{1,NULL}", Type.arrayOf(Type.NUMERIC), "{1,NULL}", Same.AS_JSON),
                arguments(Type.TEXT, "paid", STAGE, "paid", Same.IN_JAVA_TOO),
                arguments(STAGE, "paid", stage("new", "held", "paid"), "paid", Same.IN_JAVA_TOO),
                arguments(STAGE, "paid", stage("new", "settled"), "settled", Same.NOT),
                arguments(STAGE, "paid", stage("paid", "new"), "new", Same.NOT),
                arguments(
                        Type.arrayOf(STAGE),
                        "{paid,NULL}",
                        Type.arrayOf(stage("held", "new", "paid")),
                        "{paid,NULL}",
                        Same.IN_JAVA_TOO));
    }

    @ParameterizedTest
    @MethodSource("values")
    void aRowChangesOnlyIfItsValueDoes(Type from, String old, Type to, String next, Same same) {
        ColumnChange change = new ColumnChange(keyedBy(0, Type.INTEGER, from), keyedBy(0, Type.INTEGER, to));
        List<List<String>> oldRows = List.of(List.of("1", old));
        List<List<String>> newRows = List.of(List.of("1", next));

        assertThat(delta(change, oldRows, newRows)).hasSize(same == Same.NOT ? 1 : 0);
        assertThat(delta(change.typed(), oldRows, newRows)).hasSize(same == Same.IN_JAVA_TOO ? 0 : 1);
        if (same == Same.AS_JSON) {
            assertThat(change.changesMoreIfTyped()).isTrue();
        }
    }

    @Test
    void removalsWithNoPlaceInTheNewOrderComeFirstAndTheRestIsPaired() {
        ColumnChange change = new ColumnChange(
                keyedBy(0, stage("a", "b", "c", "d", "e"), Type.INTEGER),
                keyedBy(0, stage("first", "a", "b", "renamed", "d", "e"), Type.INTEGER));

        assertThat(delta(
                        change,
                        rows("a 1", "b 2", "c 3", "d 4", "e 5"),
                        rows("first 0", "a 1", "b 20", "renamed 3", "e 5")))
                .containsExactly("c 3 > ", " > first 0", "b 2 > b 20", " > renamed 3", "d 4 > ");
    }

    @Test
    void underAnotherKeyAllRemovalsComeFirst() {
        ColumnChange change =
                new ColumnChange(keyedBy(0, Type.INTEGER, Type.TEXT), keyedBy(1, Type.INTEGER, Type.TEXT));
        List<List<String>> oldRows = rows("1 z", "2 y", "3 x");
        List<List<String>> newRows = rows("3 a", "2 y", "9 z");

        assertThat(delta(change, oldRows, newRows)).containsExactly("1 z > ", "3 x > ", " > 3 a", " > 9 z");
        assertThat(delta(change.typed(), oldRows, newRows))
                .containsExactly("1 z > ", "2 y > ", "3 x > ", " > 3 a", " > 2 y", " > 9 z");
    }

    @Test
    void aKeyWithAnotherScaleIsAnotherKeyOnlyIfTyped() {
        ColumnChange change =
                new ColumnChange(keyedBy(0, Type.numeric(4, 1), Type.TEXT), keyedBy(0, Type.numeric(9, 2), Type.TEXT));
        List<List<String>> oldRows = rows("1.5 a", "2.0 b");
        List<List<String>> newRows = rows("1.50 a", "2.00 b");

        assertThat(delta(change, oldRows, newRows)).containsExactly("1.5 a > 1.50 a", "2.0 b > 2.00 b");
        assertThat(change.changesMoreIfTyped()).isTrue();
        assertThat(delta(change.typed(), oldRows, newRows))
                .containsExactly("1.5 a > ", "2.0 b > ", " > 1.50 a", " > 2.00 b");
    }

    @Test
    void aViewThatDoesNotFitInMemoryIsComparedThroughFiles() {
        ColumnChange change =
                new ColumnChange(keyedBy(0, Type.INTEGER, Type.TEXT), keyedBy(0, Type.NUMERIC, Type.TEXT));
        String padding = "x".repeat(10_000);
        Iterator<byte[]> oldRows = LongStream.range(0, 2000)
                .mapToObj(id -> RowWriter.rowOf(List.of(id, padding.getBytes(UTF_8))))
                .iterator();
        List<List<String>> newRows = IntStream.range(1, 2001)
                .mapToObj(id -> List.of(Integer.toString(id), padding))
                .toList();

        try (Changes delta =
                new ColumnChangeDelta(change, insertions(oldRows), encode(change.to(), newRows), scratch)) {
            assertThat(describe(change, delta)).containsExactly("0 " + padding + " > ", " > 2000 " + padding);
        }
        assertThat(scratch).isEmptyDirectory();
    }

    private static Type stage(String... labels) {
        return Type.enumOf("stage", List.of(labels));
    }

    private static Schema keyedBy(int key, Type first, Type second) {
        return new Schema(
                List.of(new Column("a", first, false), new Column("b", second, false)), Optional.of(List.of(key)));
    }

    private static List<List<String>> rows(String... rows) {
        return Stream.of(rows).map(row -> List.of(row.split(" "))).toList();
    }

    private List<String> delta(ColumnChange change, List<List<String>> oldRows, List<List<String>> newRows) {
        try (Changes delta =
                new ColumnChangeDelta(change, encode(change.from(), oldRows), encode(change.to(), newRows), scratch)) {
            return describe(change, delta);
        }
    }

    private static Changes encode(Schema schema, List<List<String>> rows) {
        return insertions(rows.stream()
                .map(row -> RowWriter.rowOf(List.of(
                        TextForm.parse(schema.types().get(0), row.get(0)),
                        TextForm.parse(schema.types().get(1), row.get(1)))))
                .iterator());
    }

    private static Changes insertions(Iterator<byte[]> rows) {
        return () -> rows.hasNext() ? Change.of(rows.next(), 1) : null;
    }

    private static List<String> describe(ColumnChange change, Changes delta) {
        return Stream.generate(delta::next)
                .takeWhile(Objects::nonNull)
                .map(each -> text(change.from(), each.before()) + " > " + text(change.to(), each.after()))
                .toList();
    }

    private static String text(Schema schema, byte[] row) {
        StringJoiner cells = new StringJoiner(" ");
        List<Object> values = row == null ? List.of() : RowReader.valuesOf(row);
        for (int column = 0; column < values.size(); column++) {
            cells.add(TextForm.format(schema.types().get(column), values.get(column)));
        }
        return cells.toString();
    }
}
