package dev.lockstep.debezium.json.internal;

import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.format.error.ErrorCode;

/** A count or a time in the envelope. */
final class IntegerField {
    private final PlainNumber number = new PlainNumber();
    private final long otherwise;
    private long value;

    /** Has the value {@code otherwise} where the field is absent or null. */
    IntegerField(long otherwise) {
        this.otherwise = otherwise;
    }

    void clear() {
        value = otherwise;
    }

    void read(JsonScanner json, String name) {
        int start = json.position();
        JsonToken token = json.skipValue();
        if (token == JsonToken.VALUE_NUMBER_INT && number.read(new Span(json.buffer(), start, json.position()))) {
            value = number.unscaled();
        } else if (token != JsonToken.VALUE_NULL) {
            throw ErrorCode.EVENT_MALFORMED.error(name + " must be an integer of up to 18 digits, or null");
        }
    }

    long value() {
        return value;
    }
}
