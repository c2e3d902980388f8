package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.debezium.json.internal.event.SourceBlock;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Uses {@code source.snapshot}, which marks a snapshot's first and last rows, to tell whether more snapshot rows must
 * follow.
 */
public final class SnapshotMarks {
    private final Set<Integer> finishedTables = new HashSet<>();
    /** A release of Debezium that marks first rows marks last ones too. */
    private boolean marksRows;

    private boolean hasFirstRow;

    public static boolean isIncremental(SourceBlock row) {
        return row.snapshot().equals("incremental");
    }

    public static LockstepException strayRow(SourceBlock row) {
        return ErrorCode.EVENT_OUT_OF_ORDER.error(
                isIncremental(row)
                        ? "the row is of an incremental snapshot, which shows the table at no one time; capture it with snapshot.mode=initial"
                        : "a second snapshot starts, or a first one goes on after its end. If it has all rows of all tables, say so"
                                + " with --debezium snapshot.mode=always, and it replaces them");
    }

    /** Whether a row within a snapshot starts it again, as after a crash of the connector. */
    public boolean startsAgain(SourceBlock row) {
        return hasFirstRow && isFirst(row);
    }

    public static boolean isFirst(SourceBlock row) {
        return row.snapshot().equals("first");
    }

    /** Notes a row of a table, which is null unless captured, and tells whether it is the snapshot's last. */
    public boolean endsWith(SourceBlock row, @Nullable TableDecoder table) {
        String mark = row.snapshot();
        hasFirstRow |= isFirst(row);
        marksRows |= mark.startsWith("first") || mark.startsWith("last");
        if (table != null && mark.equals("last_in_data_collection")) {
            finishedTables.add(table.number());
        }
        return mark.equals("last");
    }

    /** Whether a table's rows may end here. A file that holds only some tables can lack the very last row. */
    public boolean mayBeWhole(TableDecoder table) {
        return !marksRows || finishedTables.contains(table.number());
    }
}
