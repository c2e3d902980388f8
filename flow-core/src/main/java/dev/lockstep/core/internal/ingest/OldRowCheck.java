package dev.lockstep.core.internal.ingest;

import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.Schema;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Compares a stored row with the old row that an event carries. A cell that is unknown on either side counts as equal.
 */
public final class OldRowCheck {
    private OldRowCheck() {}

    /** The first slot in which the two differ, apart from the excused slots, or -1. */
    public static int firstSlot(TableLayout layout, byte[] stored, byte[] claimed, Set<Integer> excused) {
        if (Arrays.equals(stored, claimed)) {
            return -1;
        }
        RowReader ours = new RowReader().wrap(stored);
        RowReader theirs = new RowReader().wrap(claimed);
        for (int slot = 0; ours.hasNext() && theirs.hasNext(); slot++) {
            boolean isKnown = ours.next().isKnown();
            if (theirs.next().isKnown()
                    && isKnown
                    && !Arrays.equals(
                            stored, ours.cellStart(), ours.cellEnd(), claimed, theirs.cellStart(), theirs.cellEnd())) {
                // Equal values can differ in their bytes, as 2.5 and 2.50 do.
                RowKeys cell = cellIn(layout, slot);
                if (!excused.contains(slot) && !Arrays.equals(cell.of(stored), cell.of(claimed))) {
                    return slot;
                }
            }
        }
        return -1;
    }

    public static LockstepException error(TableLayout layout, byte[] stored, byte[] claimed, int slot) {
        RowKeys cell = cellIn(layout, slot);
        return ErrorCode.ROW_CONTRADICTED
                .error("the event's old row has " + cell.describe(claimed) + ", but the table has "
                        + cell.describe(stored))
                .with(Fact.COLUMN, layout.storedSchema().names().get(slot));
    }

    private static RowKeys cellIn(TableLayout layout, int slot) {
        return new RowKeys(new Schema(layout.storedSchema().columns(), Optional.of(List.of(slot))));
    }
}
