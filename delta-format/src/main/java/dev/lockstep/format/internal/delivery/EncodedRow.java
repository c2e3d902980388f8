package dev.lockstep.format.internal.delivery;

import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.format.internal.row.RowReader;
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

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof EncodedRow row && Arrays.equals(cells, row.cells) && columns.equals(row.columns);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(cells);
    }

    @Override
    public String toString() {
        return toJson();
    }
}
