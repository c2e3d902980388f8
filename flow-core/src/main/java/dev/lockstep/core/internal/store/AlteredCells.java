package dev.lockstep.core.internal.store;

import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.format.internal.row.Projection;
import dev.lockstep.transaction.internal.KeyedRows;
import dev.lockstep.transaction.internal.StoredRow;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/**
 * Blanks the cells of altered and omitted columns in rows that were stored before the change. A table without a key
 * finds a row by all of its cells, and new events no longer have those.
 */
public final class AlteredCells {
    private AlteredCells() {}

    public static void blank(TableLayout layout, KeyedRows rows) {
        Projection toColumns = new Projection(layout.slots());
        UnaryOperator<byte[]> toSlots = layout.toSlots();
        boolean keyed = layout.schema().key().isPresent();
        rows.all().forEachRemaining(old -> {
            byte[] blanked = toSlots.apply(toColumns.apply(old.row()));
            if (Arrays.equals(blanked, old.row())) {
                return;
            }
            if (keyed) {
                rows.set(new StoredRow(old.key(), blanked, 1));
            } else {
                StoredRow twin = rows.get(blanked);
                rows.remove(old.key());
                rows.set(new StoredRow(blanked, blanked, old.copies() + (twin == null ? 0 : twin.copies())));
            }
        });
    }
}
