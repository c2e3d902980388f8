package dev.lockstep.core.internal;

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

/** Compares a stored row with what an event says that it was. A gap on either side contradicts nothing. */
final class Contradictions {
    private Contradictions() {}

    /** The first slot in which the two differ, other than some that are excused, or -1. */
    static int firstSlot(TableLayout layout, byte[] stored, byte[] witness, Set<Integer> excused) {
        if (Arrays.equals(stored, witness)) {
            return -1;
        }
        RowReader ours = new RowReader().wrap(stored);
        RowReader theirs = new RowReader().wrap(witness);
        for (int slot = 0; ours.hasNext() && theirs.hasNext(); slot++) {
            boolean isKnown = ours.next().isKnown();
            if (theirs.next().isKnown()
                    && isKnown
                    && !Arrays.equals(
                            stored, ours.cellStart(), ours.cellEnd(), witness, theirs.cellStart(), theirs.cellEnd())) {
                // Equal values can differ in their bytes, as 2.5 and 2.50 do.
                RowKeys cell = cellIn(layout, slot);
                if (!excused.contains(slot) && !Arrays.equals(cell.of(stored), cell.of(witness))) {
                    return slot;
                }
            }
        }
        return -1;
    }

    static LockstepException error(TableLayout layout, byte[] stored, byte[] witness, int slot) {
        RowKeys cell = cellIn(layout, slot);
        return ErrorCode.ROW_CONTRADICTED
                .error("the event's old row has " + cell.describe(witness) + ", but the table has "
                        + cell.describe(stored))
                .with(Fact.COLUMN, layout.storedSchema().names().get(slot));
    }

    private static RowKeys cellIn(TableLayout layout, int slot) {
        return new RowKeys(new Schema(layout.storedSchema().columns(), Optional.of(List.of(slot))));
    }
}
