package dev.lockstep.debezium.json.internal;

import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the row images of one table into rows. What it learns of their fields holds until the events change shape. */
final class RowDecoder {
    enum Image {
        SNAPSHOT,
        AFTER,
        /** Only identifies a row. Beside the key, PostgreSQL may send nulls and invented values. */
        BEFORE
    }

    private static final int ABSENT = -1;

    private final Column[] columns;
    private final boolean[] identifies;
    private final RowWriter row = new RowWriter();
    private final CellDecoder cells;

    private final int[] fieldOfColumn;
    private String[] fieldNames = {};
    private final Encoding[] encodings;
    private @Nullable Span embeddedSchema;

    RowDecoder(Schema schema, Clues clues) {
        columns = schema.columns().toArray(Column[]::new);
        cells = new CellDecoder(row, clues);
        identifies = new boolean[columns.length];
        schema.orderColumns().forEach(column -> identifies[column] = true);
        fieldOfColumn = new int[columns.length];
        Arrays.fill(fieldOfColumn, ABSENT);
        encodings = new Encoding[columns.length];
        Arrays.fill(encodings, Encoding.UNSTATED);
    }

    /** Takes the schema that came with the next images, if one did. */
    void use(@Nullable Span schema) {
        if (schema == null ? embeddedSchema == null : embeddedSchema != null && schema.holdsSameAs(embeddedSchema)) {
            return;
        }
        Map<String, Encoding> stated = schema == null ? Map.of() : EmbeddedSchema.encodingsIn(schema);
        Arrays.setAll(encodings, column -> stated.getOrDefault(columns[column].name(), Encoding.UNSTATED));
        embeddedSchema = schema == null ? null : schema.copy();
    }

    byte[] decode(JsonObject fields, Image image) {
        if (!fields.hasNames(fieldNames)) {
            locateColumns(fields.names());
        }
        for (int column = 0; column < fieldOfColumn.length; column++) {
            int field = fieldOfColumn[column];
            if (field == ABSENT || (image == Image.BEFORE && !identifies[column])) {
                row.putMissing();
                continue;
            }
            try {
                decodeCell(fields.get(field), columns[column], encodings[column], image);
            } catch (LockstepException e) {
                throw e.with(Fact.COLUMN, columns[column].name());
            }
        }
        return row.finish();
    }

    private void decodeCell(JsonValue value, Column column, Encoding encoding, Image image) {
        Type type = column.type();
        if (value.token() == JsonToken.VALUE_NULL) {
            if (!column.nullable() && image != Image.BEFORE && type.kind() != Kind.OTHER) {
                throw ErrorCode.VALUE_INVALID.error("null in a column that is declared NOT NULL");
            }
            row.putNull();
        } else if (image != Image.SNAPSHOT && Toast.isPlaceholder(value, type.kind())) {
            row.putUnchanged();
        } else {
            cells.decode(value, type, encoding);
        }
    }

    private void locateColumns(String[] names) {
        Map<String, Integer> fields = new HashMap<>();
        for (int field = 0; field < names.length; field++) {
            if (fields.put(names[field], field) != null) {
                throw ErrorCode.EVENT_MALFORMED
                        .error("the row has a field twice")
                        .with(Fact.COLUMN, names[field]);
            }
        }
        Arrays.setAll(fieldOfColumn, column -> fields.getOrDefault(columns[column].name(), ABSENT));
        fieldNames = names;
    }
}
