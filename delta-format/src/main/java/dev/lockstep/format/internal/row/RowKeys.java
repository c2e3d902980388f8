package dev.lockstep.format.internal.row;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Layout;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import java.util.Arrays;
import java.util.Locale;
import java.util.StringJoiner;

/** Takes from the rows of one schema the key by which they are ordered. Not thread-safe. */
public final class RowKeys {
    private final Schema schema;
    private final int[] columns;
    private final Layout[] layouts;
    private final RowReader reader = new RowReader();
    private final KeyWriter writer = new KeyWriter();

    public RowKeys(Schema schema) {
        this.schema = schema;
        this.columns =
                schema.orderColumns().stream().mapToInt(Integer::intValue).toArray();
        this.layouts = Arrays.stream(columns)
                .mapToObj(index -> schema.columns().get(index).type().layout())
                .toArray(Layout[]::new);
    }

    /** A row's key. Fails with ROW_UNIDENTIFIED if one of its cells is missing or undecodable. */
    public byte[] of(byte[] row) {
        reader.wrap(row);
        int passed = 0;
        for (int part = 0; part < columns.length; part++) {
            if (columns[part] < passed) {
                reader.wrap(row);
                passed = 0;
            }
            reader.skip(columns[part] - passed);
            if (!reader.next().isKnown()) {
                throw unusable(columns[part]);
            }
            writer.putCell(layouts[part], reader);
            passed = columns[part] + 1;
        }
        return writer.finish();
    }

    private LockstepException unusable(int column) {
        writer.finish();
        return ErrorCode.ROW_UNIDENTIFIED
                .error("the event has no usable value for a key column")
                .with(Fact.COLUMN, schema.columns().get(column).name());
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
