package dev.lockstep.format.internal.type;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes arrays apart and builds them. An array has one dimension and starts at 1. Its bytes are the code of its
 * elements' {@link Layout}, which lets it be compared without its type, and then a row with a cell for each element.
 */
public final class ArrayValues {
    /** By their stored codes. */
    private static final List<Layout> LAYOUTS = List.of(
            Layout.LONG, Layout.DOUBLE, Layout.DECIMAL, Layout.BYTES, Layout.PADDED, Layout.INTERVAL, Layout.JSONB);

    private ArrayValues() {}

    /** An array of values in the class that their type's {@link Layout} names. */
    public static byte[] of(Type element, List<? extends @Nullable Object> elements) {
        return ofCells(element, RowWriter.rowOf(elements));
    }

    /** An array of the cells of a row. */
    public static byte[] ofCells(Type element, byte[] cells) {
        return ByteSink.prefixed(LAYOUTS.indexOf(element.layout()), cells);
    }

    public static List<@Nullable Object> elements(byte[] array) {
        return RowReader.valuesOf(cells(array));
    }

    /** The elements as a row. */
    public static byte[] cells(byte[] array) {
        return Arrays.copyOfRange(array, 1, array.length);
    }

    public static Layout elementLayout(byte[] array) {
        return LAYOUTS.get(array[0]);
    }

    /** Converts each element that is not null to one of the type {@code to}. */
    public static byte[] map(byte[] array, Type to, Function<Object, @Nullable Object> conversion) {
        List<@Nullable Object> elements = elements(array);
        elements.replaceAll(element -> element == null ? null : conversion.apply(element));
        return of(to, elements);
    }
}
