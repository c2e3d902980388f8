package dev.lockstep.format.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.Tag;
import dev.lockstep.format.internal.type.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row that decodes a cell when it is asked for. */
public final class EncodedRow implements Row {
    private final SchemaColumns columns;
    private final byte[] cells;

    public EncodedRow(SchemaColumns columns, byte[] cells) {
        this.columns = columns;
        this.cells = cells;
    }

    /** Nobody may change them. */
    public byte[] cells() {
        return cells;
    }

    @Override
    public SchemaColumns columns() {
        return columns;
    }

    /** A table's row can have a cell that the source left out, and asking for that fails. */
    @Override
    public @Nullable Object get(int index) {
        Column column = columns.schema().columns().get(index);
        RowReader reader = new RowReader().wrap(cells);
        if (!reader.seek(index).isKnown()) {
            throw ErrorCode.VALUE_UNAVAILABLE
                    .error("the source sent no usable value")
                    .with(Fact.COLUMN, column.name());
        }
        Object stored = reader.value();
        return stored == null ? null : JavaValues.of(column.type(), stored);
    }

    @Override
    public @Nullable Object get(String column) {
        return get(columns.indexOf(column));
    }

    @Override
    public List<@Nullable Object> key() {
        List<@Nullable Object> key = new ArrayList<>();
        columns.schema().orderColumns().forEach(index -> key.add(get(index)));
        return Collections.unmodifiableList(key);
    }

    @Override
    public String toJson() {
        return JsonLines.text(columns.schema(), cells);
    }

    /** A row that a change of columns leaves alone must still be found by the {@code before} of a later change. */
    @Override
    public boolean equals(@Nullable Object other) {
        if (!(other instanceof EncodedRow row)) {
            return false;
        }
        return columns.equals(row.columns)
                ? Arrays.equals(cells, row.cells)
                : columns.names().equals(row.columns.names()) && Arrays.deepEquals(values(), row.values());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(values());
    }

    /** The Java values, with arrays in place of lists so that a bytea compares by content, and a gap as its tag's name. */
    private @Nullable Object[] values() {
        List<Column> all = columns.schema().columns();
        @Nullable Object[] values = new Object[all.size()];
        RowReader reader = new RowReader().wrap(cells);
        for (int index = 0; index < values.length; index++) {
            Tag tag = reader.next();
            if (!tag.isKnown()) {
                values[index] = new String[] {tag.name()};
            } else if (tag != Tag.NULL) {
                Object value = JavaValues.of(all.get(index).type(), requireNonNull(reader.value()));
                values[index] = value instanceof List<?> elements ? elements.toArray() : value;
            }
        }
        return values;
    }

    @Override
    public String toString() {
        return toJson();
    }
}
