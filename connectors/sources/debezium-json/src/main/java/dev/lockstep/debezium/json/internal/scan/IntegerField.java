package dev.lockstep.debezium.json.internal.scan;

import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.format.error.ErrorCode;

/** A count or a time in the envelope. */
public final class IntegerField {
    private final JsonValue written = new JsonValue();
    private final long otherwise;
    private long value;

    /** Has the value {@code otherwise} where the field is absent or null. */
    public IntegerField(long otherwise) {
        this.otherwise = otherwise;
    }

    public void clear() {
        value = otherwise;
    }

    public void read(JsonScanner json, String name) {
        written.read(json);
        if (written.scale() == 0) {
            value = written.unscaled();
        } else if (written.token() != JsonToken.VALUE_NULL) {
            throw ErrorCode.EVENT_MALFORMED.error(name + " must be an integer of up to 18 digits, or null");
        }
    }

    public long value() {
        return value;
    }
}
