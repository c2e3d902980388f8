package dev.lockstep.format.internal.type;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes json values apart and builds them. A value is the UTF-8 of valid JSON, and each part keeps its own spelling. */
public final class Json {
    /** A member of an object, which may have several of one key. The key is still a JSON string. */
    public static final class Member {
        private final byte[] key;
        private final byte[] value;

        private Member(byte[] key, byte[] value) {
            this.key = key;
            this.value = value;
        }

        public byte[] key() {
            return key;
        }

        public byte[] value() {
            return value;
        }
    }

    private Json() {}

    /** What {@code to_json} gives, except that SQL's null becomes JSON's. */
    public static byte[] of(Type type, @Nullable Object value) {
        if (value instanceof Double number && Double.isFinite(number)) {
            return TextForm.format(type, value).getBytes(UTF_8);
        } else if (value != null && type.kind() == Kind.ARRAY) {
            return join(
                    "[",
                    ",",
                    "]",
                    ArrayValues.elements((byte[]) value).stream()
                            .map(element -> of(type.element(), element))
                            .toList());
        }
        return value != null && type.kind() == Kind.JSON ? (byte[]) value : Jsonb.of(type, value);
    }

    /** The UTF-8 of a value that serves as an object's key. */
    public static byte[] key(Type type, @Nullable Object value) {
        if (value == null || type.kind() == Kind.ARRAY || type.kind() == Kind.JSON || type.kind() == Kind.JSONB) {
            throw ErrorCode.VALUE_INVALID.error(
                    "an object's key cannot be " + (value == null ? "null" : "of type " + type));
        }
        return requireNonNull(Jsonb.text(of(type, value)));
    }

    public static byte[] join(String opener, String separator, String closer, List<byte[]> parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(opener.getBytes(UTF_8));
        byte[] between = separator.getBytes(UTF_8);
        for (int i = 0; i < parts.size(); i++) {
            out.write(between, 0, i == 0 ? 0 : between.length);
            out.writeBytes(parts.get(i));
        }
        out.writeBytes(closer.getBytes(UTF_8));
        return out.toByteArray();
    }

    public static Jsonb.Shape shape(byte[] value) {
        return Jsonb.shapeAt(value, skipSpace(value, 0));
    }

    /** The value without the white space around it. */
    public static byte[] trimmed(byte[] value) {
        return part(value, skipSpace(value, 0), value.length);
    }

    /** The UTF-8 that {@code ->>} gives: a string's contents, null for JSON's null, and anything else as written. */
    public static byte @Nullable [] text(byte[] value) {
        Jsonb.Shape shape = shape(value);
        return shape == Jsonb.Shape.NULL || shape == Jsonb.Shape.STRING
                ? Jsonb.text(JsonText.toJsonb(new String(value, UTF_8)))
                : trimmed(value);
    }

    /** The elements of an array, or the keys and values of an object in turn. */
    public static List<byte[]> elements(byte[] container) {
        List<byte[]> parts = new ArrayList<>();
        int at = skipSpace(container, skipSpace(container, 0) + 1);
        while (container[at] != ']' && container[at] != '}') {
            int end = Jsonb.endOfPart(container, at);
            parts.add(part(container, at, end));
            at = container[end] == ',' || container[end] == ':' ? skipSpace(container, end + 1) : end;
        }
        return parts;
    }

    public static List<Member> members(byte[] object) {
        List<byte[]> parts = elements(object);
        return IntStream.range(0, parts.size() / 2)
                .mapToObj(i -> new Member(parts.get(2 * i), parts.get(2 * i + 1)))
                .toList();
    }

    private static byte[] part(byte[] json, int from, int to) {
        int end = to;
        while (isSpace(json[end - 1])) {
            end--;
        }
        return Arrays.copyOfRange(json, from, end);
    }

    private static int skipSpace(byte[] json, int from) {
        int at = from;
        while (isSpace(json[at])) {
            at++;
        }
        return at;
    }

    private static boolean isSpace(byte unit) {
        return unit >= 0 && unit <= ' ';
    }
}
