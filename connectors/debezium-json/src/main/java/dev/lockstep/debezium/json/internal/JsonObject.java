package dev.lockstep.debezium.json.internal;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The fields of an object in the current line, in their order. Instances are reused from line to line. */
final class JsonObject {
    private final FieldNames fields = new FieldNames();
    private String[] names = {};
    private JsonValue[] values = {};
    private int size;

    /** Notes the fields of the object at hand. */
    void read(JsonScanner json) {
        size = 0;
        for (String name = fields.first(json); name != null; name = fields.next(json)) {
            if (size == names.length) {
                grow();
            }
            names[size] = name;
            values[size++].read(json);
        }
    }

    private void grow() {
        names = Arrays.copyOf(names, size * 2 + 2);
        values = Arrays.copyOf(values, names.length);
        for (int i = size; i < values.length; i++) {
            values[i] = new JsonValue();
        }
    }

    String[] names() {
        return Arrays.copyOf(names, size);
    }

    /** Quick when true, because equal names are the same string. */
    boolean hasNames(String[] expected) {
        return Arrays.equals(names, 0, size, expected, 0, expected.length);
    }

    JsonValue get(int field) {
        return values[field];
    }

    @Nullable
    JsonValue find(String name) {
        for (int field = 0; field < size; field++) {
            if (names[field].equals(name)) {
                return values[field];
            }
        }
        return null;
    }
}
