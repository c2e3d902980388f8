package dev.lockstep.expressions.internal.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.JsonStrings;
import dev.lockstep.format.internal.type.Jsonb;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Changes to the top level of a jsonb. */
public final class JsonbEdits {
    private JsonbEdits() {}

    /** Two objects merge. Anything else counts as an array, of itself if it is none. */
    public static byte[] concatenate(byte[] first, byte[] second) {
        if (Jsonb.shape(first) == Jsonb.Shape.OBJECT && Jsonb.shape(second) == Jsonb.Shape.OBJECT) {
            Map<String, byte[]> members = Jsonb.members(first);
            members.putAll(Jsonb.members(second));
            return Jsonb.object(members);
        }
        return Jsonb.array(Stream.of(first, second)
                .flatMap(side -> Jsonb.shape(side) == Jsonb.Shape.ARRAY
                        ? Jsonb.elements(side).stream()
                        : Stream.<byte[]>of(side))
                .toList());
    }

    /** Without the members of these keys, or an array without these strings. */
    public static byte[] withoutKeys(byte[] value, List<byte[]> keys) {
        if (requireContainer(value) == Jsonb.Shape.OBJECT) {
            Map<String, byte[]> members = Jsonb.members(value);
            keys.forEach(key -> members.remove(new String(key, UTF_8)));
            return Jsonb.object(members);
        }
        List<byte[]> elements = Jsonb.elements(value);
        keys.stream().map(JsonStrings::quote).forEach(key -> elements.removeIf(element -> Arrays.equals(element, key)));
        return Jsonb.array(elements);
    }

    public static byte[] withoutElement(byte[] value, int index) {
        if (requireContainer(value) == Jsonb.Shape.OBJECT) {
            throw ErrorCode.VALUE_INVALID.error("cannot delete from an object by an integer index");
        }
        List<byte[]> elements = Jsonb.elements(value);
        int place = index < 0 ? elements.size() + index : index;
        if (place >= 0 && place < elements.size()) {
            elements.remove(place);
        }
        return Jsonb.array(elements);
    }

    static Jsonb.Shape requireContainer(byte[] value) {
        Jsonb.Shape shape = Jsonb.shape(value);
        if (shape.isScalar()) {
            throw ErrorCode.VALUE_INVALID.error("cannot change a part of a jsonb " + shape.sqlName());
        }
        return shape;
    }
}
