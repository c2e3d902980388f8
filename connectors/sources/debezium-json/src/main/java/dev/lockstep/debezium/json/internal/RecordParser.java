package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.error.ErrorCode;
import java.util.Arrays;

/** Parses values that come one by one into the one {@link Event}. */
final class RecordParser {
    private final JsonScanner json = new JsonScanner();
    private final Event event = new Event();

    Event parse(byte[] value) {
        byte[] line = Arrays.copyOf(value, value.length + 1 + JsonScanner.SLACK_BYTES);
        line[value.length] = '\n';
        json.start(line, 0, value.length);
        try {
            json.skipSpace();
            event.read(json);
        } catch (JsonScanner.Malformed e) {
            throw ErrorCode.EVENT_MALFORMED.error(String.valueOf(e.getMessage()));
        }
        return event;
    }
}
