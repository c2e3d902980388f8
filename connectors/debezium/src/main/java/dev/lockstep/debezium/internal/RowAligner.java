package dev.lockstep.debezium.internal;

import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lays the cells that the source sends now into the columns that the store knows. Where the two have drifted apart, a
 * cell becomes missing or undecodable, never null or converted. The snapshot and the stream both end here.
 */
final class RowAligner {
    private final List<Column> stored;
    private final int[] places;
    private final RowWriter row = new RowWriter();

    RowAligner(Relation table, Drift drift) {
        stored = table.schema().columns();
        places = drift.places().stream().mapToInt(Integer::intValue).toArray();
    }

    /**
     * The stored row for one encoded cell, or null, from each sent column.
     *
     * @param unexpectedNulls takes the name of each NOT NULL column that has a null, since plans may count on it
     */
    byte[] align(byte[] @Nullable [] cells, Consumer<String> unexpectedNulls) {
        for (int i = 0; i < places.length; i++) {
            if (places[i] == Drift.NOT_SENT) {
                row.putMissing();
            } else if (cells[places[i]] != null) {
                row.putCells(cells[places[i]], 0, cells[places[i]].length);
            } else if (stored.get(i).nullable()) {
                row.putNull();
            } else {
                row.putUndecodable("null");
                unexpectedNulls.accept(stored.get(i).name());
            }
        }
        return row.finish();
    }
}
