package dev.lockstep.mysql.source.internal.table;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Builds a row of the store's columns from a table's cells. The snapshot and the stream both use it. */
final class CellRowAligner {
    private static final int NO_CELL = -1;

    private final List<MySqlColumn> columns;
    private final List<Column> stored;

    /** For each stored column, the index of its cell. */
    private final int[] cellOf;

    private final BitSet read = new BitSet();
    private final RowWriter row = new RowWriter();

    /** A stored column that the definition lacks, or has in another form, is a gap in the rows. So is a virtual one, which the log can lack. */
    CellRowAligner(TypedTable table, MySqlTable definition) {
        columns = definition.columns();
        stored = table.relation().schema().columns();
        List<Column> defined = definition.relation().schema().columns();
        cellOf = new int[stored.size()];
        for (int place = 0; place < cellOf.length; place++) {
            int cell = defined.indexOf(stored.get(place));
            boolean isRead = cell >= 0
                    && !table.omitted().contains(stored.get(place).name())
                    && columns.get(cell).isReadable()
                    && columns.get(cell).storage() != MySqlColumn.Storage.VIRTUAL;
            cellOf[place] = isRead ? cell : NO_CELL;
            if (isRead) {
                read.set(cell);
            }
        }
    }

    boolean reads(int cell) {
        return read.get(cell);
    }

    /** @param cells one for each column of the definition, or null for SQL's null */
    <T> byte[] align(T[] cells, BiFunction<MySqlColumn, T, Object> decoder) {
        for (int place = 0; place < cellOf.length; place++) {
            if (cellOf[place] == NO_CELL) {
                row.putMissing();
            } else {
                T cell = cells[cellOf[place]];
                put(stored.get(place), cell == null ? null : decoder.apply(columns.get(cellOf[place]), cell));
            }
        }
        return row.finish();
    }

    private void put(Column column, @Nullable Object value) {
        if (value instanceof CellValues.Undecodable odd) {
            row.putUndecodable(odd.text());
        } else if (value == null
                ? !column.nullable()
                : column.type().kind() == Kind.ENUM
                        && (Long) value >= column.type().labels().size()) {
            throw ErrorCode.SCHEMA_CHANGED.error("the column " + column.name()
                    + " has a value that its definition rules out, and no logged statement says why");
        } else {
            row.putValue(value);
        }
    }
}
