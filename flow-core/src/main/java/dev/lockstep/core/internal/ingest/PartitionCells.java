package dev.lockstep.core.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.format.internal.row.RowReader;

/** Reads the partition that a partitioned table's row names in its last column. Not thread-safe. */
final class PartitionCells {
    private final RowReader cells = new RowReader();
    private final int index;

    private PartitionCells(int index) {
        this.index = index;
    }

    static PartitionCells ofStoredRows(TableLayout layout) {
        return new PartitionCells(layout.slots().get(layout.slots().size() - 1));
    }

    /** For rows in the table's columns, as a source sends them. */
    static PartitionCells ofSentRows(TableLayout layout) {
        return new PartitionCells(layout.slots().size() - 1);
    }

    long partitionOf(byte[] row) {
        cells.wrap(row).seek(index);
        return Long.parseLong(new String(cells.asBytes(), UTF_8));
    }
}
