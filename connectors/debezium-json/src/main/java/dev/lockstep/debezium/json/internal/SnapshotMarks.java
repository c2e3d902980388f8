package dev.lockstep.debezium.json.internal;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Tells from the marks on snapshot rows whether more of them must come. */
final class SnapshotMarks {
    private final int tableCount;
    private final BitSet finishedTables = new BitSet();
    /** A release of Debezium that marks first rows marks last ones too. */
    private boolean marksRows;

    SnapshotMarks(int tableCount) {
        this.tableCount = tableCount;
    }

    /** Notes a row of a table, which is null unless captured, and tells whether it is the snapshot's last. */
    boolean endsWith(Origin row, @Nullable CapturedTable table) {
        String mark = row.snapshot();
        marksRows |= mark.startsWith("first") || mark.startsWith("last");
        if (table != null && mark.equals("last_in_data_collection")) {
            finishedTables.set(table.number());
        }
        return mark.equals("last");
    }

    /** Whether the input may end here. A file that holds only some tables can lack the very last row. */
    boolean mayBeWhole() {
        return !marksRows || finishedTables.cardinality() == tableCount;
    }
}
