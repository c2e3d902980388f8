package dev.lockstep.debezium.json.internal.event;

import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.debezium.json.internal.scan.ByteSpan;
import dev.lockstep.debezium.json.internal.scan.FieldNames;
import dev.lockstep.debezium.json.internal.scan.IntegerField;
import dev.lockstep.debezium.json.internal.scan.JsonFields;
import dev.lockstep.debezium.json.internal.scan.JsonScanner;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.debezium.json.internal.scan.TextField;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Numerics;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Parses Debezium's envelope, and holds the fields of the last record. One instance serves all records, and its rows point
 * into the record's buffer.
 */
public final class DebeziumEvent {
    public enum Operation {
        SNAPSHOT_ROW,
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE,
        /** A logical decoding message. It changes no row, but END counts it. */
        MESSAGE,
        BEGIN,
        END,
        /** A tombstone, a heartbeat, a notification or a schema change. */
        NONE
    }

    private final FieldNames fields = FieldNames.inLowerCase();
    private final FieldNames transactionFields = FieldNames.inLowerCase();
    private final JsonFields before = new JsonFields();
    private final JsonFields after = new JsonFields();
    private final JsonFields countedTable = new JsonFields();
    private final SourceBlock origin = new SourceBlock();
    private final JsonValue keyHint = new JsonValue();
    private final JsonValue tableCounts = new JsonValue();
    private final TextField op = new TextField();
    private final TextField ddl = new TextField();
    private final TextField status = new TextField();
    private final TextField id = new TextField();

    private final IntegerField eventCount = new IntegerField(-1);
    private final IntegerField totalOrder = new IntegerField(0);
    private final IntegerField tableOrder = new IntegerField(0);
    private final IntegerField millis = new IntegerField(0);
    private Operation operation = Operation.NONE;
    private @Nullable ByteSpan embeddedSchema;
    private @Nullable MySqlStatement statement;
    private @Nullable String malformedRow;
    private boolean hasBefore;
    private boolean hasAfter;
    private boolean hasKeyHint;
    private boolean hasTableCounts;
    private boolean hasSource;
    private boolean hasDdl;
    private boolean isNotification;
    private boolean hasNotes;
    private boolean hasTopic;
    private boolean isTombstone;
    private int fieldCount;
    private int wrappedFields;

    /** Reads the record at hand. */
    public void read(JsonScanner json) {
        clear();
        readEnvelope(json);
        if (malformedRow != null) {
            throw malformed(malformedRow + " must be a JSON object or null");
        }
        operation = classify();
    }

    private void clear() {
        origin.clear();
        op.clear();
        status.clear();
        id.clear();
        embeddedSchema = null;
        malformedRow = null;
        hasBefore = false;
        hasAfter = false;
        hasKeyHint = false;
        hasTableCounts = false;
        hasSource = false;
        hasDdl = false;
        statement = null;
        isNotification = false;
        hasNotes = false;
        hasTopic = false;
        fieldCount = 0;
        wrappedFields = 0;
        eventCount.clear();
        totalOrder.clear();
        tableOrder.clear();
        millis.clear();
    }

    private void readEnvelope(JsonScanner json) {
        isTombstone = !isObject(json, "an event");
        if (isTombstone) {
            return;
        }
        for (String name = fields.first(json); name != null; name = fields.next(json)) {
            fieldCount++;
            switch (name) {
                case "schema" -> {
                    fieldCount--;
                    embeddedSchema = isObject(json, name) ? skipObject(json) : null;
                }
                // A dump of a topic has each value beside its key.
                case "payload", "value" -> {
                    fieldCount--;
                    readWrapped(json);
                }
                case "before" -> hasBefore = readRow(json, name, before);
                case "after" -> hasAfter = readRow(json, name, after);
                case "source" -> {
                    if (isObject(json, name)) {
                        hasSource = true;
                        origin.read(json);
                    }
                }
                case "transaction" -> {
                    if (isObject(json, name)) {
                        readTransaction(json);
                    }
                }
                case "op" -> op.read(json, name);
                case "ddl" -> {
                    ddl.clear();
                    ddl.read(json, name);
                    hasDdl = true;
                }
                case "key", "tablechanges" -> {
                    keyHint.read(json);
                    hasKeyHint = true;
                }
                case "status" -> status.read(json, name);
                case "id" -> id.read(json, name);
                case "event_count" -> eventCount.read(json, name);
                case "data_collections" -> {
                    tableCounts.read(json);
                    hasTableCounts = tableCounts.token() == JsonToken.START_ARRAY;
                }
                case "ts_ms" -> millis.read(json, name);
                case "ts_us", "ts_ns" -> json.skipValue();
                default -> {
                    isNotification |= name.equals("aggregate_type");
                    hasNotes |= name.equals("additional_data");
                    hasTopic |= name.equals("topic");
                    json.skipValue();
                }
            }
        }
    }

    /** Reads a wrapped envelope. Any other value is a column of a flattened row, which {@link #classify} refuses. */
    private void readWrapped(JsonScanner json) {
        if (json.isAtObject()) {
            int outerFields = fieldCount;
            readEnvelope(json);
            wrappedFields = fieldCount - outerFields;
        } else {
            isTombstone = json.skipValue() == JsonToken.VALUE_NULL;
        }
    }

    private static ByteSpan skipObject(JsonScanner json) {
        int start = json.position();
        json.skipValue();
        return new ByteSpan(json.buffer(), start, json.position());
    }

    /**
     * Reads a row. One that is no object, such as MongoDB's strings, is refused only later, since the source block may give a
     * better reason.
     */
    private boolean readRow(JsonScanner json, String name, JsonFields row) {
        boolean present = json.isAtObject();
        if (present) {
            row.read(json);
        } else if (json.skipValue() != JsonToken.VALUE_NULL) {
            malformedRow = name;
        }
        return present;
    }

    private void readTransaction(JsonScanner json) {
        for (String name = transactionFields.first(json); name != null; name = transactionFields.next(json)) {
            if (name.equals("id")) {
                id.read(json, name);
            } else if (name.equals("total_order")) {
                totalOrder.read(json, name);
            } else if (name.equals("data_collection_order")) {
                tableOrder.read(json, name);
            } else {
                json.skipValue();
            }
        }
    }

    /** Tells whether the next value is an object. If it is null, this skips it. */
    private static boolean isObject(JsonScanner json, String what) {
        boolean isObject = json.isAtObject();
        if (!isObject && json.skipValue() != JsonToken.VALUE_NULL) {
            throw malformed(what + " must be a JSON object or null");
        }
        return isObject;
    }

    private Operation classify() {
        String code = op.text();
        if (code != null) {
            return switch (code) {
                case "r" -> Operation.SNAPSHOT_ROW;
                // Old releases send snapshot rows as inserts.
                case "c" -> origin.isSnapshot() ? Operation.SNAPSHOT_ROW : Operation.INSERT;
                case "u" -> Operation.UPDATE;
                case "d" -> Operation.DELETE;
                case "t" -> Operation.TRUNCATE;
                case "m" -> Operation.MESSAGE;
                default -> throw malformed("op is \"" + code + "\", not one of r, c, u, d, t and m");
            };
        }
        if ("BEGIN".equals(status.text()) || "END".equals(status.text())) {
            if (id.text() == null) {
                throw malformed(status.text() + " has no id");
            }
            return "BEGIN".equals(status.text()) ? Operation.BEGIN : Operation.END;
        }
        if (hasDdl && origin.isPresent()) {
            return classifySchemaChange();
        }
        boolean isHeartbeat = millis.value() != 0 && (hasTopic ? wrappedFields : fieldCount) == 1;
        boolean isEmpty = isTombstone && (fieldCount == 0 || hasTopic);
        if (isHeartbeat || isEmpty || (isNotification && hasNotes)) {
            return Operation.NONE;
        }
        throw malformed("the record has no op and is no BEGIN or END; give Debezium's values whole and unflattened");
    }

    /** Some connectors send a TRUNCATE only in this form. */
    private Operation classifySchemaChange() {
        String text = ddl.text();
        statement = text == null || !origin.isBinlog()
                ? null
                : SchemaChangeRecords.read(text, origin.schema(), origin.isSnapshot());
        return statement != null && statement.effect() == MySqlStatement.Effect.TRUNCATION && origin.namesTable()
                ? Operation.TRUNCATE
                : Operation.NONE;
    }

    private static LockstepException malformed(String message) {
        return ErrorCode.EVENT_MALFORMED.error(message);
    }

    /** Whether the record, as far as it was read, has a source block or a row. A flattened one has neither. */
    boolean hasEnvelopeFields() {
        return hasSource || hasBefore || hasAfter;
    }

    public Operation operation() {
        return operation;
    }

    /** The record's key in a dump of a topic, or the tables that a schema change describes. */
    @Nullable
    public JsonValue keyHint() {
        return hasKeyHint ? keyHint : null;
    }

    /** The text of the {@link #statement}. */
    public String ddl() {
        return String.valueOf(ddl.text());
    }

    /** The DDL of a schema change, if it can change rows or is a snapshot's CREATE TABLE. */
    @Nullable
    public MySqlStatement statement() {
        return statement;
    }

    public SourceBlock origin() {
        return origin;
    }

    @Nullable
    public ByteSpan embeddedSchema() {
        return embeddedSchema;
    }

    @Nullable
    public JsonFields before() {
        return hasBefore ? before : null;
    }

    public JsonFields after() {
        if (!hasAfter) {
            throw malformed("the event has no row in after");
        }
        return after;
    }

    /** The id in BEGIN, END or an event's transaction block. Of PostgreSQL's {@code xid:lsn} only the xid is stable. */
    @Nullable
    public String markedTransaction() {
        String text = id.text();
        int colon = text == null ? -1 : text.indexOf(':');
        if (text == null || colon <= 0) {
            return text;
        }
        for (int i = 0; i < text.length(); i++) {
            if (i != colon && !Character.isDigit(text.charAt(i))) {
                return text;
            }
        }
        return text.substring(0, colon);
    }

    /** Whether the id is PostgreSQL's {@code xid:lsn}. Debezium 1.x writes only the xid. */
    boolean isMarkedWithLsn() {
        String xid = markedTransaction();
        int digits = xid == null ? 0 : markedId().length() - xid.length() - 1;
        return digits >= 1 && digits <= Numerics.LONG_DIGITS;
    }

    /** The LSN in the id of PostgreSQL's BEGIN or END, or 0. */
    public long markedLsn() {
        String text = markedId();
        return isMarkedWithLsn() ? Long.parseLong(text, text.indexOf(':') + 1, text.length(), 10) : 0;
    }

    /** The event's number in its transaction, from 1, or 0 without transaction metadata. */
    public long totalOrder() {
        return totalOrder.value();
    }

    /** The event's number among those of its table in its transaction, from 1, or 0. */
    long tableOrder() {
        return tableOrder.value();
    }

    /** The id in BEGIN, END or an event's transaction block, as it is written, or an empty one. */
    String markedId() {
        return Objects.requireNonNullElse(id.text(), "");
    }

    /** How many events an END counts for each table, by {@code schema.table}. */
    Map<String, Long> tableCounts() {
        if (!hasTableCounts) {
            return Map.of();
        }
        Map<String, Long> counts = new HashMap<>();
        JsonScanner json = new JsonScanner();
        tableCounts.rewind(json);
        for (boolean more = json.enter(']'); more; more = json.nextMember(']')) {
            if (isObject(json, "an entry of data_collections")) {
                countedTable.read(json);
                JsonValue name = countedTable.find("data_collection");
                JsonValue count = countedTable.find("event_count");
                if (name == null || !name.isString() || count == null || count.scale() != 0) {
                    throw malformed("an entry of data_collections must have a data_collection and an event_count");
                }
                counts.put(name.string().toString(), count.unscaled());
            }
        }
        return counts;
    }

    /** How many events an END says that its transaction had, or -1. */
    public long eventCount() {
        return eventCount.value();
    }

    /** When the change was made at the source, or failing that when it was captured, or else 0. */
    public long micros() {
        return origin.micros() != 0 ? origin.micros() : millis.value() * 1000;
    }
}
