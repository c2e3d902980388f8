package dev.lockstep.debezium.json.internal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.debezium.json.internal.Envelope.Kind;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one {@link Envelope}. It is apart from {@link Event}, so that a file's lines do not pay for these fields. */
final class EnvelopeReader {
    private static final Pattern XID_AND_LSN = Pattern.compile("(\\d+):(\\d{1,18})");
    private static final Pattern PREVIOUS_COMMIT = Pattern.compile("\\[\"(\\d{1,18})\"");

    /** Schema registries start a value with one of these, and JSON never does. */
    private static final int LAST_MAGIC_BYTE = 3;

    private interface Member {
        void read(String name) throws IOException;
    }

    private final Map<String, Long> tableCounts = new HashMap<>();
    private String op = "";
    private String status = "";
    private String id = "";
    private String connector = "";
    private String schema = "";
    private String table = "";
    private String snapshot = "";
    private String sequence = "";
    private String countedTable = "";
    private long count;
    private long lsn;
    private long totalOrder;
    private long tableOrder;
    private long eventCount;
    private long millis;
    private long sourceMicros;
    private boolean hasDdl;
    private boolean hasOtherField;

    Envelope read(byte @Nullable [] value) {
        if (value != null && value.length > 0) {
            parse(value);
        }
        Kind kind = kind();
        Matcher marked = XID_AND_LSN.matcher(id);
        boolean isMarked = marked.matches();
        boolean isMarker = kind == Kind.BEGIN || kind == Kind.END;
        if (isMarker ? !isMarked : !connector.isEmpty() && !connector.equals("postgresql")) {
            throw ErrorCode.CONNECTOR_SETUP.error("the record is not from Debezium's PostgreSQL connector");
        }
        Matcher previous = PREVIOUS_COMMIT.matcher(sequence);
        return new Envelope(
                kind,
                isMarked ? marked.group(1) : null,
                isMarker ? Long.parseLong(marked.group(2)) : lsn,
                previous.lookingAt() ? Long.parseLong(previous.group(1)) : 0,
                schema + '.' + table,
                totalOrder,
                tableOrder,
                snapshot.equals("last"),
                sourceMicros != 0 ? sourceMicros : millis * 1000,
                eventCount,
                Map.copyOf(tableCounts));
    }

    private void parse(byte[] value) {
        if (value[0] >= 0 && value[0] <= LAST_MAGIC_BYTE) {
            throw ErrorCode.CONNECTOR_SETUP
                    .error("the record is in Avro or another format of a schema registry, and only plain JSON is read")
                    .with(Fact.REMEDY, "value.converter=org.apache.kafka.connect.json.JsonConverter");
        }
        try (JsonParser json = JsonValue.JSON.createParser(value)) {
            json.nextToken();
            readEnvelope(json);
        } catch (IOException e) {
            throw ErrorCode.EVENT_MALFORMED.error("the record is not a JSON envelope", e);
        }
    }

    private void readEnvelope(JsonParser json) throws IOException {
        members(json, name -> {
            switch (name) {
                case "schema" -> {}
                case "payload" -> readEnvelope(json);
                case "op" -> op = json.getValueAsString("");
                case "status" -> status = json.getValueAsString("");
                case "id" -> id = json.getValueAsString("");
                case "ts_ms" -> millis = json.getValueAsLong();
                case "event_count" -> eventCount = json.getValueAsLong();
                case "data_collections" -> readCounts(json);
                case "source" -> readSource(json);
                case "transaction" -> readTransaction(json);
                case "ddl" -> hasDdl = true;
                default -> hasOtherField = true;
            }
        });
    }

    private void readSource(JsonParser json) throws IOException {
        members(json, name -> {
            switch (name) {
                case "connector" -> connector = json.getValueAsString("");
                case "schema" -> schema = json.getValueAsString("");
                case "table" -> table = json.getValueAsString("");
                case "snapshot" -> snapshot = json.getValueAsString("");
                case "sequence" -> sequence = json.getValueAsString("");
                case "lsn" -> lsn = json.getValueAsLong();
                case "ts_us" -> sourceMicros = json.getValueAsLong();
                default -> {}
            }
        });
    }

    private void readTransaction(JsonParser json) throws IOException {
        members(json, name -> {
            switch (name) {
                case "id" -> id = json.getValueAsString("");
                case "total_order" -> totalOrder = json.getValueAsLong();
                case "data_collection_order" -> tableOrder = json.getValueAsLong();
                default -> {}
            }
        });
    }

    private void readCounts(JsonParser json) throws IOException {
        if (!json.isExpectedStartArrayToken()) {
            return;
        }
        while (json.nextToken() == JsonToken.START_OBJECT) {
            members(json, name -> {
                switch (name) {
                    case "data_collection" -> countedTable = json.getValueAsString("");
                    case "event_count" -> count = json.getValueAsLong();
                    default -> {}
                }
            });
            tableCounts.put(countedTable, count);
        }
    }

    /** Visits the members of the object at hand, if it is one, and skips whatever a visit leaves unread. */
    private static void members(JsonParser json, Member member) throws IOException {
        if (!json.isExpectedStartObjectToken()) {
            return;
        }
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            json.nextToken();
            member.read(name);
            json.skipChildren();
        }
    }

    private Kind kind() {
        if (op.equals("m")) {
            return Kind.MESSAGE;
        } else if (!op.isEmpty() && !table.isEmpty()) {
            return op.equals("r") ? Kind.SNAPSHOT_ROW : Kind.CHANGE;
        } else if (status.equals("BEGIN") || status.equals("END")) {
            return Kind.valueOf(status);
        } else if (hasDdl || (!hasOtherField && (op + status + id).isEmpty())) {
            return Kind.NONE;
        }
        throw ErrorCode.CONNECTOR_SETUP
                .error("the record is flattened: it lacks the op and the source of Debezium's envelope")
                .with(Fact.REMEDY, "take ExtractNewRecordState out of the connector's transforms");
    }
}
