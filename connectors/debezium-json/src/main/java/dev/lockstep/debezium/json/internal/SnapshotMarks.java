package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells from the marks on snapshot rows whether more of them must come. */
final class SnapshotMarks {
    private final Set<Integer> finishedTables = new HashSet<>();
    /** A release of Debezium that marks first rows marks last ones too. */
    private boolean marksRows;

    static boolean isIncremental(Origin row) {
        return row.snapshot().equals("incremental");
    }

    static LockstepException strayRow() {
        return ErrorCode.EVENT_OUT_OF_ORDER.error(
                "a snapshot row comes outside the leading snapshot, and only that one is supported");
    }

    /** Notes a row of a table, which is null unless captured, and tells whether it is the snapshot's last. */
    boolean endsWith(Origin row, @Nullable CapturedTable table) {
        String mark = row.snapshot();
        marksRows |= mark.startsWith("first") || mark.startsWith("last");
        if (table != null && mark.equals("last_in_data_collection")) {
            finishedTables.add(table.number());
        }
        return mark.equals("last");
    }

    /** Whether a table's rows may end here. A file that holds only some tables can lack the very last row. */
    boolean mayBeWhole(CapturedTable table) {
        return !marksRows || finishedTables.contains(table.number());
    }
}
