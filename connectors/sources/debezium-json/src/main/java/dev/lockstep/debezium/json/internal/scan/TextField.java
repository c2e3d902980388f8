package dev.lockstep.debezium.json.internal.scan;

import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.format.error.ErrorCode;
import org.jspecify.annotations.Nullable;

/** A field of the envelope, as text. It mostly repeats from line to line, and then no new string is made. */
public final class TextField {
    private final JsonValue value = new JsonValue();
    private byte[] lastWritten = {};
    private String last = "";
    private boolean present;

    public void clear() {
        present = false;
    }

    public void read(JsonScanner json, String name) {
        value.read(json);
        if (value.token() == JsonToken.VALUE_NULL) {
            return;
        }
        if (!value.token().isScalarValue()) {
            throw ErrorCode.EVENT_MALFORMED.error(name + " must not be an object or an array");
        }
        if (!value.isWrittenAs(lastWritten)) {
            last = (value.isString() ? value.string() : value.raw()).toString();
            lastWritten = value.raw().toArray();
        }
        present = !last.isEmpty();
    }

    /** Reads the field, and gives its text or an empty one. */
    public String readText(JsonScanner json, String name) {
        clear();
        read(json, name);
        return present ? last : "";
    }

    /** Null where the field is absent, null or empty. */
    @Nullable
    public String text() {
        return present ? last : null;
    }
}
