package dev.lockstep.debezium.json.internal.scan;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The fields of an object in the current line, in their order. Instances are reused from line to line. */
public final class JsonFields {
    /** PostgreSQL allows 1,600 columns, and MySQL 4,096. */
    public static final int MAX_FIELDS = 16_384;

    private final FieldNames fields = FieldNames.asWritten();
    private String[] names = {};
    private JsonValue[] values = {};
    private int size;

    /** Notes the fields of the object at hand. */
    public void read(JsonScanner json) {
        size = 0;
        for (String name = fields.first(json); name != null; name = fields.next(json)) {
            if (size == names.length) {
                grow();
            }
            names[size] = name;
            values[size].read(json);
            size = fields.readExpected(json, names, values, size + 1);
        }
    }

    private void grow() {
        if (size == MAX_FIELDS) {
            throw tooManyFields();
        }
        names = Arrays.copyOf(names, Math.min(size * 2 + 2, MAX_FIELDS));
        values = Arrays.copyOf(values, names.length);
        for (int i = size; i < values.length; i++) {
            values[i] = new JsonValue();
        }
    }

    public static LockstepException tooManyFields() {
        return ErrorCode.EVENT_TOO_LARGE.error("a row has too many fields").with(Fact.LIMIT, MAX_FIELDS);
    }

    public String[] names() {
        return Arrays.copyOf(names, size);
    }

    @SuppressWarnings("ReferenceEquality") // Names are interned.
    public boolean hasNames(String[] expected) {
        boolean same = size == expected.length;
        for (int field = 0; same && field < size; field++) {
            same = names[field] == expected[field];
        }
        return same;
    }

    public JsonValue get(int field) {
        return values[field];
    }

    @Nullable
    public JsonValue find(String name) {
        for (int field = 0; field < size; field++) {
            if (names[field].equalsIgnoreCase(name)) {
                return values[field];
            }
        }
        return null;
    }
}
