package dev.lockstep.mysql.source.internal.table;

import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTypeFamily;
import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Builds a row of the store's columns from a table's cells. The snapshot and the stream both use it. */
final class CellRowAligner {
    private static final int NO_SLOT = -1;

    private final ColumnLayout layout;
    private final int[] slotOf;
    private final Consumer<String> outgrown;
    private final RowWriter row = new RowWriter();

    /** @param outgrown takes the name of a stored column whenever it has a null or a label that its stored type rules out */
    CellRowAligner(ColumnLayout layout, Consumer<String> outgrown) {
        this.layout = layout;
        this.outgrown = outgrown;
        slotOf = new int[layout.stored().schema().columns().size()];
        Arrays.fill(slotOf, NO_SLOT);
        for (int i = 0; i < layout.slots().size(); i++) {
            if (layout.slots().get(i).isRead()) {
                slotOf[layout.slots().get(i).place()] = i;
            }
        }
    }

    /** @param cells one for each slot, or null for SQL's null */
    <T> byte[] align(T[] cells, BiFunction<MySqlColumn, T, Object> decoder) {
        for (int place = 0; place < slotOf.length; place++) {
            if (slotOf[place] == NO_SLOT) {
                row.putMissing();
            } else {
                T cell = cells[slotOf[place]];
                MySqlColumn column = layout.slots().get(slotOf[place]).column();
                put(place, column, cell == null ? null : decoder.apply(column, cell));
            }
        }
        return row.finish();
    }

    private void put(int place, MySqlColumn column, @Nullable Object value) {
        Column stored = layout.stored().schema().columns().get(place);
        if (value instanceof CellValues.Undecodable odd) {
            row.putUndecodable(odd.text());
        } else if (value == null && !stored.nullable()) {
            outgrown.accept(stored.name());
            row.putUndecodable("null");
        } else if (column.family() == MySqlTypeFamily.ENUM
                && value instanceof Long index
                && index >= stored.type().labels().size()) {
            outgrown.accept(stored.name());
            row.putUndecodable("label " + (index + 1));
        } else {
            row.putValue(value);
        }
    }
}
