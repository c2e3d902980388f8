package dev.lockstep.format.internal.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Takes jsonb values apart and builds them. A value is the UTF-8 of the text that PostgreSQL prints for it, so each of
 * its parts is a value too, and none needs converting on its way out. Nobody may change the arrays.
 */
public final class Jsonb {
    /** What a value is, in the order in which such values compare. */
    public enum Shape {
        NULL,
        STRING,
        NUMBER,
        BOOLEAN,
        ARRAY,
        OBJECT;

        public boolean isScalar() {
            return this != ARRAY && this != OBJECT;
        }

        public int rank() {
            return compareTo(NULL);
        }

        /** As {@code jsonb_typeof} gives it. */
        public String sqlName() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private static final byte[] NULL = "null".getBytes(UTF_8);
    private static final String COMMA = ", ";
    private static final String COLON = ": ";
    private static final Comparator<byte[]> KEY_ORDER =
            Comparator.<byte[]>comparingInt(key -> key.length).thenComparing(Arrays::compareUnsigned);

    static final int MAX_DEPTH = 1000;

    private Jsonb() {}

    /** Guards what recurses into a value, which SQL may have nested deeper than any text could. */
    public static void checkDepth(int depth) {
        if (depth > MAX_DEPTH) {
            throw tooDeep();
        }
    }

    static LockstepException tooDeep() {
        return ErrorCode.VALUE_OUT_OF_RANGE.error("JSON may be nested at most " + MAX_DEPTH + " deep");
    }

    /** What {@code to_jsonb} gives, except that SQL's null becomes JSON's. */
    public static byte[] of(Type type, @Nullable Object value) {
        if (value == null) {
            return NULL;
        }
        return switch (type.kind()) {
            case JSONB -> (byte[]) value;
            case JSON -> JsonText.toJsonb(new String((byte[]) value, UTF_8));
            case BOOLEAN, SMALLINT, INTEGER, BIGINT ->
                TextForm.format(type, value).getBytes(UTF_8);
            case NUMERIC, REAL, DOUBLE ->
                value instanceof Double special && !Double.isFinite(special)
                        ? string(TextForm.format(type, value))
                        : number(new BigDecimal(TextForm.format(type, value)));
            case DATE, TIMESTAMP, TIMESTAMPTZ -> string(Temporals.formatForJson(type.kind(), (Long) value));
            case TEXT, CHAR, OTHER -> JsonStrings.quote((byte[]) value);
            case TIME, INTERVAL, UUID, BYTEA, ENUM -> string(TextForm.format(type, value));
            case ARRAY ->
                array(ArrayValues.elements((byte[]) value).stream()
                        .map(element -> of(type.element(), element))
                        .toList());
        };
    }

    public static byte[] string(String text) {
        return JsonStrings.quote(text.getBytes(UTF_8));
    }

    public static byte[] number(BigDecimal number) {
        return Numerics.checked(number).toPlainString().getBytes(UTF_8);
    }

    public static byte[] array(List<byte[]> elements) {
        return Json.join("[", COMMA, "]", elements);
    }

    /** An object of these keys, in any order, and their jsonb values. */
    public static byte[] object(Map<String, byte[]> members) {
        Map<byte[], byte[]> sorted = new TreeMap<>(KEY_ORDER);
        members.forEach((key, value) -> sorted.put(key.getBytes(UTF_8), value));
        List<byte[]> pairs = new ArrayList<>();
        sorted.forEach((key, value) -> pairs.add(Json.join("", COLON, "", List.of(JsonStrings.quote(key), value))));
        return Json.join("{", COMMA, "}", pairs);
    }

    public static Shape shape(byte[] value) {
        return shapeAt(value, 0);
    }

    /** The shape of the part that starts at an offset. */
    public static Shape shapeAt(byte[] value, int offset) {
        return switch (value[offset]) {
            case 'n' -> Shape.NULL;
            case '"' -> Shape.STRING;
            case 't', 'f' -> Shape.BOOLEAN;
            case '[' -> Shape.ARRAY;
            case '{' -> Shape.OBJECT;
            default -> Shape.NUMBER;
        };
    }

    /** The UTF-8 that {@code ->>} gives: a string's contents, null for JSON's null, and anything else as printed. */
    public static byte @Nullable [] text(byte[] value) {
        Shape shape = shape(value);
        return shape == Shape.NULL ? null : shape == Shape.STRING ? JsonStrings.unquote(value, 0, value.length) : value;
    }

    /** The value of a number. */
    public static BigDecimal decimal(byte[] number) {
        return new BigDecimal(new String(number, UTF_8));
    }

    /** The elements of an array. */
    public static List<byte[]> elements(byte[] array) {
        List<byte[]> elements = new ArrayList<>();
        for (int at = 1; at < array.length - 1; ) {
            int end = endOfPart(array, at);
            elements.add(Arrays.copyOfRange(array, at, end));
            at = end + COMMA.length();
        }
        return elements;
    }

    /** The members of an object in its own order, in a map that the caller may change. */
    public static Map<String, byte[]> members(byte[] object) {
        Map<String, byte[]> members = new LinkedHashMap<>();
        for (int at = 1; at < object.length - 1; ) {
            int keyEnd = JsonStrings.end(object, at);
            int end = endOfPart(object, keyEnd + COLON.length());
            members.put(
                    new String(JsonStrings.unquote(object, at, keyEnd), UTF_8),
                    Arrays.copyOfRange(object, keyEnd + COLON.length(), end));
            at = end + COMMA.length();
        }
        return members;
    }

    /** The member of a key in UTF-8, or null if there is none or the value is no object. */
    public static byte @Nullable [] member(byte[] value, byte[] key) {
        byte[] quoted = JsonStrings.quote(key);
        for (int at = 1; value[0] == '{' && at < value.length - 1; ) {
            int keyEnd = JsonStrings.end(value, at);
            int end = endOfPart(value, keyEnd + COLON.length());
            if (Arrays.equals(value, at, keyEnd, quoted, 0, quoted.length)) {
                return Arrays.copyOfRange(value, keyEnd + COLON.length(), end);
            }
            at = end + COMMA.length();
        }
        return null;
    }

    /** The offset after the part that starts at {@code start}. */
    public static int endOfPart(byte[] value, int start) {
        int depth = 0;
        int at = start;
        while (at < value.length) {
            byte next = value[at];
            if (depth == 0 && (next == ',' || next == ':' || next == ']' || next == '}')) {
                break;
            }
            depth += next == '[' || next == '{' ? 1 : next == ']' || next == '}' ? -1 : 0;
            at = next == '"' ? JsonStrings.end(value, at) : at + 1;
        }
        return at;
    }
}
