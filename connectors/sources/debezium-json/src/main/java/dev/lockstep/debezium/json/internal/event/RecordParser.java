package dev.lockstep.debezium.json.internal.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.debezium.json.internal.scan.JsonScanner;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import org.jspecify.annotations.Nullable;

/** Parses the values of records that come one by one, from Kafka or from a DebeziumEngine. One thread at a time may use it. */
public final class RecordParser {
    /** Schema registries start a value with a byte up to this one, and JSON never does. */
    private static final int LAST_MAGIC_BYTE = 3;

    private static final int REUSED_BUFFER_BYTES = 32 << 10;

    private final JsonScanner json = new JsonScanner();
    private final DebeziumEvent event = new DebeziumEvent();
    private byte[] buffer = {};

    /** Parses a value, which is null or empty for a tombstone, for what puts its record in order. */
    public RecordHeader headerOf(byte @Nullable [] value) {
        return value == null || value.length == 0 ? RecordHeader.TOMBSTONE : RecordHeader.of(parse(value));
    }

    /** The event is valid until the next call. */
    public DebeziumEvent parse(byte[] value) {
        if (value[0] >= 0 && value[0] <= LAST_MAGIC_BYTE) {
            throw ErrorCode.CONNECTOR_SETUP
                    .error("the record is in Avro or another format of a schema registry, and only plain JSON is read")
                    .with(Fact.REMEDY, "value.converter=org.apache.kafka.connect.json.JsonConverter");
        }
        json.start(terminated(value), 0, value.length);
        try {
            json.skipSpace();
            event.read(json);
        } catch (JsonScanner.Malformed e) {
            throw ErrorCode.EVENT_MALFORMED.error(String.valueOf(e.getMessage()));
        } catch (LockstepException e) {
            boolean isObject = new String(value, UTF_8).stripLeading().startsWith("{");
            throw e.code() == ErrorCode.EVENT_MALFORMED && isObject && !event.hasEnvelopeFields() ? flattened() : e;
        }
        boolean isOfTable = switch (event.operation()) {
            case SNAPSHOT_ROW, INSERT, UPDATE, DELETE, TRUNCATE -> true;
            case MESSAGE, BEGIN, END, NONE -> false;
        };
        if (isOfTable && !event.origin().namesTable()) {
            throw flattened();
        }
        return event;
    }

    /** Copies a value to where the newline and the slack that the scanner needs follow it. */
    private byte[] terminated(byte[] value) {
        int size = value.length + 1 + JsonScanner.SLACK_BYTES;
        if (size > buffer.length || buffer.length > REUSED_BUFFER_BYTES) {
            buffer = new byte[size];
        }
        System.arraycopy(value, 0, buffer, 0, value.length);
        buffer[value.length] = '\n';
        return buffer;
    }

    private static LockstepException flattened() {
        return ErrorCode.CONNECTOR_SETUP
                .error("the record is flattened: it lacks the op and the source of Debezium's envelope")
                .with(Fact.REMEDY, "take ExtractNewRecordState out of the connector's transforms");
    }
}
