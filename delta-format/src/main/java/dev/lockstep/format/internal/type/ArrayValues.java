package dev.lockstep.format.internal.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes arrays apart and builds them. An array has one dimension and starts at 1. Its first byte tells its elements' {@link
 * Layout}, which lets it be read and compared without its type. Each element follows as a length and that many bytes.
 */
public final class ArrayValues {
    /** By their stored codes. */
    private static final List<Layout> LAYOUTS = List.of(
            Layout.LONG, Layout.DOUBLE, Layout.DECIMAL, Layout.BYTES, Layout.PADDED, Layout.INTERVAL, Layout.JSONB);

    private static final int NULL_LENGTH = -1;

    private ArrayValues() {}

    /** An array of values in the class that their type's {@link Layout} names. */
    public static byte[] of(Type element, List<? extends @Nullable Object> elements) {
        byte[][] encoded = new byte[elements.size()][];
        int size = 1;
        for (int i = 0; i < encoded.length; i++) {
            Object value = elements.get(i);
            if (value != null) {
                encoded[i] = encode(element.layout(), value);
                size += encoded[i].length;
            }
            size += Integer.BYTES;
        }
        ByteBuffer array = ByteBuffer.allocate(size).put((byte) LAYOUTS.indexOf(element.layout()));
        for (byte[] bytes : encoded) {
            if (bytes == null) {
                array.putInt(NULL_LENGTH);
            } else {
                array.putInt(bytes.length).put(bytes);
            }
        }
        return array.array();
    }

    /** The elements, in a list that the caller may change. */
    public static List<@Nullable Object> elements(byte[] array) {
        Layout layout = elementLayout(array);
        List<@Nullable Object> elements = new ArrayList<>();
        for (ByteBuffer in = ByteBuffer.wrap(array).position(1); in.hasRemaining(); ) {
            int length = in.getInt();
            if (length == NULL_LENGTH) {
                elements.add(null);
            } else {
                byte[] bytes = new byte[length];
                in.get(bytes);
                elements.add(decode(layout, bytes));
            }
        }
        return elements;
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

    private static byte[] encode(Layout layout, Object value) {
        return switch (layout) {
            case LONG -> BigInteger.valueOf((Long) value).toByteArray();
            case DOUBLE ->
                ByteBuffer.allocate(Long.BYTES)
                        .putLong(Double.doubleToLongBits((Double) value))
                        .array();
            case DECIMAL -> TextForm.format(Kind.NUMERIC, value).getBytes(UTF_8);
            case BYTES, PADDED, INTERVAL, JSONB, ARRAY -> (byte[]) value;
        };
    }

    private static Object decode(Layout layout, byte[] bytes) {
        return switch (layout) {
            case LONG -> new BigInteger(bytes).longValue();
            case DOUBLE -> ByteBuffer.wrap(bytes).getDouble();
            case DECIMAL -> TextForm.parse(Kind.NUMERIC, new String(bytes, UTF_8));
            case BYTES, PADDED, INTERVAL, JSONB, ARRAY -> bytes;
        };
    }
}
