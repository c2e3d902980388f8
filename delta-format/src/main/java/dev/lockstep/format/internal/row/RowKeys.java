package dev.lockstep.format.internal.row;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import java.util.Locale;
import java.util.StringJoiner;

/** Takes from the rows of one schema the key by which they are ordered. Not thread-safe. */
public final class RowKeys {
    private final Schema schema;
    private final int[] columns;
    private final RowReader reader = new RowReader();
    private final KeyWriter writer = new KeyWriter();

    public RowKeys(Schema schema) {
        this.schema = schema;
        this.columns =
                schema.orderColumns().stream().mapToInt(Integer::intValue).toArray();
    }

    /** Fails with ROW_UNIDENTIFIED if one of the key's cells is a gap. */
    public byte[] of(byte[] row) {
        reader.wrap(row);
        int previous = -1;
        for (int index : columns) {
            Column column = schema.columns().get(index);
            Tag tag = index == previous + 1 ? reader.next() : reader.seek(index);
            if (!tag.isKnown()) {
                writer.finish();
                throw ErrorCode.ROW_UNIDENTIFIED
                        .error("the event has no usable value for a key column")
                        .with(Fact.COLUMN, column.name());
            }
            writer.putCell(column.type().layout(), reader);
            previous = index;
        }
        return writer.finish();
    }

    /** The key for a message, as in {@code (id)=(7)}. */
    public String describe(byte[] row) {
        StringJoiner names = new StringJoiner(", ", "(", ")");
        StringJoiner values = new StringJoiner(", ", "(", ")");
        for (int index : columns) {
            Column column = schema.columns().get(index);
            Tag tag = reader.wrap(row).seek(index);
            Object value = tag.isKnown() ? reader.value() : null;
            String text = value == null ? tag.name().toLowerCase(Locale.ROOT) : TextForm.format(column.type(), value);
            names.add(column.name());
            values.add(text.length() > 60 ? text.substring(0, 60) + "..." : text);
        }
        return names + "=" + values;
    }
}
