package dev.lockstep.format.internal.row;

import dev.lockstep.format.internal.type.JsonStrings;
import dev.lockstep.format.internal.type.Jsonb;
import dev.lockstep.format.internal.type.Layout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/**
 * Writes a jsonb in PostgreSQL's order: by shape, then a container by its size, then by its parts as they are stored.
 * Nothing here recurses, since SQL can nest a value to any depth.
 */
final class JsonbKeys {
    /** The rank of an empty array at the top level, where PostgreSQL sorts it before all other values. */
    private static final int LONE_EMPTY_ARRAY = -1;

    private JsonbKeys() {}

    static void write(byte[] value, KeyWriter key) {
        if (value[0] == '[' && value[1] == ']') {
            key.putLong(LONE_EMPTY_ARRAY);
            return;
        }
        Iterator<int[]> sizes = containerSizes(value).iterator();
        int at = 0;
        while (at < value.length) {
            if (", :]}".indexOf(value[at]) >= 0) {
                at++;
                continue;
            }
            Jsonb.Shape shape = Jsonb.shapeAt(value, at);
            int end = shape == Jsonb.Shape.ARRAY || shape == Jsonb.Shape.OBJECT ? at + 1 : Jsonb.endOfPart(value, at);
            key.putLong(shape.rank());
            switch (shape) {
                case NULL -> {}
                case STRING -> key.putValue(Layout.BYTES, JsonStrings.unquote(value, at, end));
                case NUMBER -> key.putDecimal(Jsonb.decimal(Arrays.copyOfRange(value, at, end)));
                case BOOLEAN -> key.putLong(value[at] == 't' ? 1 : 0);
                case ARRAY, OBJECT -> key.putLong(sizes.next()[0]);
            }
            at = end;
        }
    }

    /** A counter of elements or members for each container, in the order in which they open. */
    private static List<int[]> containerSizes(byte[] value) {
        List<int[]> sizes = new ArrayList<>();
        Deque<int[]> open = new ArrayDeque<>();
        for (int at = 0; at < value.length; at = value[at] == '"' ? JsonStrings.end(value, at) : at + 1) {
            if (value[at] == '[' || value[at] == '{') {
                open.push(new int[] {value[at + 1] == ']' || value[at + 1] == '}' ? 0 : 1});
                sizes.add(open.element());
            } else if (value[at] == ',') {
                open.element()[0]++;
            } else if (value[at] == ']' || value[at] == '}') {
                open.pop();
            }
        }
        return sizes;
    }
}
