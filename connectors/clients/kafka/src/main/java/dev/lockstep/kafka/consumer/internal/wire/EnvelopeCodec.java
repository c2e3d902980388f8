package dev.lockstep.kafka.consumer.internal.wire;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Changes as Debezium's JSON envelopes, in forms from which the same rows come back. */
public final class EnvelopeCodec {
    private final String view;
    private final Schema schema;
    private final List<Integer> allColumns;
    private final @Nullable ConnectSchemas schemas;

    public EnvelopeCodec(String view, ChangeTopicLayout layout) {
        this.view = view;
        this.schema = layout.schema();
        this.allColumns = IntStream.range(0, schema.columns().size()).boxed().toList();
        this.schemas = layout.encoding() == RecordFormat.JSON_WITH_SCHEMAS ? ConnectSchemas.of(schema) : null;
    }

    /** The key's columns of a row, or all where the view has no key. */
    public byte[] key(byte[] row) {
        return write(schemas == null ? null : schemas.key(), json -> writeCells(json, row, schema.orderColumns()));
    }

    /** A key that no other record has, for records that compaction must keep. */
    public byte[] uniqueKey(String id) {
        return write(schemas == null ? null : ConnectSchemas.UNIQUE_KEY, json -> json.writeStringField("change", id));
    }

    /** One copy of a change. An insertion that is part of a complete revision is a read, as in Debezium's snapshots. */
    public byte[] value(Change change, StoredManifest revision, boolean isComplete) {
        String operation = change.after() == null ? "d" : change.before() != null ? "u" : isComplete ? "r" : "c";
        Commit commit = revision.commit();
        return write(schemas == null ? null : schemas.envelope(), json -> {
            writeRow(json, "before", change.before());
            writeRow(json, "after", change.after());
            json.writeStringField("op", operation);
            json.writeNumberField("revision", revision.revision());
            if (commit.transaction() == null) {
                json.writeNullField("transaction");
            } else {
                json.writeObjectFieldStart("transaction");
                json.writeStringField("id", commit.transaction());
                json.writeEndObject();
            }
            json.writeObjectFieldStart("source");
            json.writeStringField("connector", "lockstep");
            json.writeStringField("table", view);
            json.writeStringField("identity", revision.view().toString());
            json.writeNumberField("ts_ms", commit.time().toEpochMilli());
            json.writeEndObject();
            json.writeNumberField("ts_ms", commit.time().toEpochMilli());
        });
    }

    private static byte[] write(@Nullable String connectSchema, JsonTree.Members payload) {
        if (connectSchema == null) {
            return JsonTree.write(payload);
        }
        return JsonTree.write(json -> {
            json.writeFieldName("schema");
            json.writeRawValue(connectSchema);
            json.writeObjectFieldStart("payload");
            payload.writeTo(json);
            json.writeEndObject();
        });
    }

    private void writeRow(JsonGenerator json, String name, byte @Nullable [] row) throws IOException {
        if (row == null) {
            json.writeNullField(name);
        } else {
            json.writeObjectFieldStart(name);
            writeCells(json, row, allColumns);
            json.writeEndObject();
        }
    }

    private void writeCells(JsonGenerator json, byte[] row, List<Integer> indexes) throws IOException {
        List<@Nullable Object> values = RowReader.valuesOf(row);
        for (int index : indexes) {
            Column column = schema.columns().get(index);
            Object value = values.get(index);
            json.writeFieldName(column.name());
            writeValue(json, column.type(), value);
        }
    }

    private void writeValue(JsonGenerator json, Type type, @Nullable Object value) throws IOException {
        if (value == null) {
            json.writeNull();
            return;
        }
        Kind kind = type.kind();
        switch (kind) {
            case BOOLEAN -> json.writeBoolean((Long) value != 0);
            case SMALLINT, INTEGER, BIGINT -> json.writeNumber((long) (Long) value);
            case NUMERIC, REAL, DOUBLE -> writeNumber(json, kind, value);
            case DATE, TIMESTAMP, TIMESTAMPTZ ->
                json.writeString(Temporals.formatForJson(kind, (Long) value).replace("+00:00", "Z"));
            case BYTEA -> json.writeString(Base64.getEncoder().encodeToString((byte[]) value));
            case ARRAY -> {
                json.writeStartArray();
                for (Object element : ArrayValues.elements((byte[]) value)) {
                    writeValue(json, type.element(), element);
                }
                json.writeEndArray();
            }
            case TEXT, CHAR, UUID, TIME, INTERVAL, JSON, JSONB, ENUM, OTHER ->
                json.writeString(TextForm.format(type, value));
        }
    }

    private void writeNumber(JsonGenerator json, Kind kind, Object value) throws IOException {
        String text = TextForm.format(kind, value);
        if ((value instanceof Double number && !Double.isFinite(number)) || (kind == Kind.NUMERIC && schemas != null)) {
            json.writeString(text);
        } else {
            // Most parsers take -0 for an integer, and drop its sign.
            json.writeNumber(text.equals("-0") ? "-0.0" : text);
        }
    }

    public Change decode(byte[] value) {
        JsonTree whole = JsonTree.parse(value);
        JsonTree envelope = schemas == null ? whole : whole.object("payload");
        if (!envelope.has("before") && !envelope.has("after")) {
            throw new IllegalArgumentException("not an envelope");
        }
        return new Change(row(envelope, "before"), row(envelope, "after"), 1);
    }

    private byte @Nullable [] row(JsonTree envelope, String side) {
        if (!envelope.has(side)) {
            return null;
        }
        JsonTree cells = envelope.object(side);
        RowWriter row = new RowWriter();
        for (Column column : schema.columns()) {
            Type type = column.type().plain();
            if (type.kind() == Kind.ARRAY && cells.has(column.name())) {
                List<@Nullable Object> elements = new ArrayList<>();
                cells.textsOrNulls(column.name()).forEach(text -> elements.add(parse(type.element(), text)));
                row.putBytes(ArrayValues.of(type.element(), elements));
            } else {
                row.putValue(parse(type, cells.textOrNull(column.name())));
            }
        }
        return row.finish();
    }

    private static @Nullable Object parse(Type type, @Nullable String text) {
        if (text == null) {
            return null;
        }
        return type.kind() == Kind.BYTEA ? Base64.getDecoder().decode(text) : TextForm.parse(type, text);
    }
}
