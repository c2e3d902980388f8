package dev.lockstep.format.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.lockstep.format.Repair;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Temporals;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One JSON object a line, with values as PostgreSQL's {@code to_jsonb} writes them in UTC. */
public final class JsonLines implements RowOutput, DeltaOutput {
    private static final JsonFactory JSON = new JsonFactory().setRootValueSeparator(null);

    private final List<SerializedString> names;
    private final JsonGenerator json;
    private final RowReader cells = new RowReader();
    private Schema schema;
    private @Nullable ColumnChange columnChange;

    public JsonLines(Schema schema, OutputStream out) throws IOException {
        this.schema = schema;
        this.names = schema.names().stream().map(SerializedString::new).toList();
        this.json = generator(out);
    }

    /** A generator that puts nothing between its objects. */
    public static JsonGenerator generator(OutputStream out) throws IOException {
        return JSON.createGenerator(out);
    }

    /** One row as an object. */
    public static String text(Schema schema, byte[] row) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            JsonLines lines = new JsonLines(schema, text);
            lines.writeRow(schema, row);
            lines.json.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString(UTF_8);
    }

    @Override
    public void row(byte[] row) throws IOException {
        writeRow(schema, row);
        json.writeRaw('\n');
    }

    @Override
    public void changeColumns(ColumnChange change) {
        columnChange = change;
        schema = change.to();
    }

    @Override
    public void change(long revision, byte @Nullable [] before, byte @Nullable [] after) throws IOException {
        json.writeStartObject();
        json.writeNumberField("revision", revision);
        json.writeFieldName("before");
        writeRow(columnChange == null ? schema : columnChange.from(), before);
        json.writeFieldName("after");
        writeRow(schema, after);
        json.writeEndObject();
        json.writeRaw('\n');
    }

    @Override
    public void commit(StoredManifest manifest) throws IOException {
        json.writeStartObject();
        json.writeNumberField("revision", manifest.revision());
        json.writeObjectFieldStart("commit");
        json.writeStringField("transaction", manifest.commit().transaction());
        json.writeNumberField("rows", manifest.totals().rows());
        json.writeNumberField("changes", manifest.changes());
        json.writeStringField("digest", manifest.totals().digest().toString());
        json.writeStringField("chain", manifest.totals().chain().toString());
        json.writeNumberField("version", manifest.commit().version());
        json.writeStringField("time", manifest.commit().time().toString());
        json.writeStringField("identity", manifest.view().toString());
        if (manifest.repair().isPresent()) {
            json.writeFieldName("repair");
            writeRepair(json, manifest.repair().get());
        }
        if (columnChange != null) {
            SchemaJson.write(json, schema);
            columnChange = null;
        }
        json.writeEndObject();
        json.writeEndObject();
        json.writeRaw('\n');
    }

    public static void writeRepair(JsonGenerator json, Repair repair) throws IOException {
        json.writeStartObject();
        json.writeStringField("cause", repair.cause());
        json.writeNumberField("first_version", repair.firstVersion());
        json.writeNumberField("last_version", repair.lastVersion());
        json.writeEndObject();
    }

    private void writeRow(Schema of, byte @Nullable [] row) throws IOException {
        if (row == null) {
            json.writeNull();
            return;
        }
        json.writeStartObject();
        List<Column> columns = of.columns();
        cells.wrap(row);
        for (int column = 0; column < columns.size(); column++) {
            // Only a table's row can have a gap, and that is not null.
            if (cells.next().isKnown()) {
                json.writeFieldName(names.get(column));
                writeValue(columns.get(column).type(), cells.value());
            }
        }
        json.writeEndObject();
    }

    private void writeValue(Type type, @Nullable Object value) throws IOException {
        if (value == null) {
            json.writeNull();
            return;
        }
        Kind kind = type.kind();
        switch (kind) {
            case BOOLEAN -> json.writeBoolean((Long) value != 0);
            case SMALLINT, INTEGER, BIGINT -> json.writeNumber((long) (Long) value);
            case NUMERIC, REAL, DOUBLE -> writeNumber(value, TextForm.format(kind, value));
            case DATE, TIMESTAMP, TIMESTAMPTZ -> json.writeString(Temporals.formatForJson(kind, (Long) value));
            case TEXT, CHAR, TIME, INTERVAL, UUID, BYTEA, ENUM, OTHER -> json.writeString(TextForm.format(type, value));
            // A line break in a json is only ever white space.
            case JSON, JSONB ->
                json.writeRawValue(
                        new String((byte[]) value, UTF_8).replace('\n', ' ').replace('\r', ' '));
            case ARRAY -> {
                json.writeStartArray();
                for (Object element : ArrayValues.elements((byte[]) value)) {
                    writeValue(type.element(), element);
                }
                json.writeEndArray();
            }
        }
    }

    private void writeNumber(Object value, String text) throws IOException {
        if (!(value instanceof Double number)) {
            json.writeNumber(text);
        } else if (Double.isFinite(number)) {
            json.writeNumber(new BigDecimal(text).toPlainString());
        } else {
            json.writeString(text);
        }
    }

    @Override
    public void flush() throws IOException {
        json.flush();
    }

    @Override
    public void finish() throws IOException {
        flush();
    }

    @Override
    public void close() {}
}
