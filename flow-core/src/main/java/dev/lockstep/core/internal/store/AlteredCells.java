package dev.lockstep.core.internal.store;

import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.format.internal.row.Projection;
import dev.lockstep.transaction.internal.KeyedRows;
import dev.lockstep.transaction.internal.StoredRow;
import java.util.Arrays;

/** A table without a key knows a row by all its cells, and no event has those of an altered column any more. */
public final class AlteredCells {
    private AlteredCells() {}

    /** Takes them out of the rows that were stored with them. */
    public static void blank(TableLayout layout, KeyedRows rows) {
        Projection toColumns = new Projection(layout.slots());
        Projection toSlots = new Projection(layout.fillers());
        rows.all().forEachRemaining(old -> {
            byte[] blanked = toSlots.apply(toColumns.apply(old.row()));
            if (!Arrays.equals(blanked, old.row())) {
                StoredRow twin = rows.get(blanked);
                rows.remove(old.key());
                rows.set(new StoredRow(blanked, blanked, old.copies() + (twin == null ? 0 : twin.copies())));
            }
        });
    }
}
