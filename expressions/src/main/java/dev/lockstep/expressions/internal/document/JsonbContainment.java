package dev.lockstep.expressions.internal.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.type.JsonStrings;
import dev.lockstep.format.internal.type.Jsonb;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Whether a jsonb has another within it, or a key. */
public final class JsonbContainment {
    private JsonbContainment() {}

    /** The operator {@code @>}. Only as a whole value does an array contain a bare scalar. */
    public static boolean contains(byte[] whole, byte[] part) {
        boolean scalarInArray =
                Jsonb.shape(whole) == Jsonb.Shape.ARRAY && Jsonb.shape(part).isScalar();
        return contains(whole, scalarInArray ? Jsonb.array(List.of(part)) : part, 0);
    }

    /** The operator {@code ?}, which also finds a string in an array, or on its own. */
    public static boolean hasKey(byte[] value, byte[] key) {
        if (Jsonb.shape(value) == Jsonb.Shape.OBJECT) {
            return Jsonb.member(value, key) != null;
        }
        return contains(value, JsonStrings.quote(key));
    }

    private static boolean contains(byte[] whole, byte[] part, int depth) {
        Jsonb.checkDepth(depth);
        return Jsonb.shape(whole) == Jsonb.shape(part)
                && switch (Jsonb.shape(part)) {
                    case NULL, STRING, BOOLEAN -> Arrays.equals(whole, part);
                    case NUMBER -> Jsonb.decimal(whole).compareTo(Jsonb.decimal(part)) == 0;
                    case ARRAY -> containsElements(Jsonb.elements(whole), part, depth + 1);
                    case OBJECT -> containsMembers(whole, part, depth + 1);
                };
    }

    private static boolean containsElements(List<byte[]> offered, byte[] part, int depth) {
        for (byte[] wanted : Jsonb.elements(part)) {
            boolean found = false;
            for (int i = 0; i < offered.size() && !found; i++) {
                found = contains(offered.get(i), wanted, depth);
            }
            if (!found) {
                return false;
            }
        }
        return true;
    }

    private static boolean containsMembers(byte[] whole, byte[] part, int depth) {
        for (Map.Entry<String, byte[]> wanted : Jsonb.members(part).entrySet()) {
            byte[] offered = Jsonb.member(whole, wanted.getKey().getBytes(UTF_8));
            if (offered == null || !contains(offered, wanted.getValue(), depth)) {
                return false;
            }
        }
        return true;
    }
}
