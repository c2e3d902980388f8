package dev.lockstep.debezium.internal;

import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lays the cells that the source sends now into the columns that the store knows. Where the two have drifted apart, a
 * cell becomes missing or undecodable, never null or converted. The snapshot and the stream both end here.
 */
final class RowAligner {
    private static final int NOT_SENT = -1;

    private final List<Column> stored;
    private final List<Column> sent;
    /** For each stored column, its index among the sent ones. */
    private final int[] origins;

    private final boolean[] retyped;
    private final RowWriter row = new RowWriter();
    private final RowReader cell = new RowReader();

    RowAligner(Relation table, List<Column> sent) {
        this.stored = table.schema().columns();
        this.sent = sent;
        List<String> sentNames = sent.stream().map(Column::name).toList();
        origins = table.schema().names().stream().mapToInt(sentNames::indexOf).toArray();
        retyped = new boolean[origins.length];
        for (int i = 0; i < origins.length; i++) {
            retyped[i] = origins[i] != NOT_SENT
                    && !ColumnTypes.accepts(
                            stored.get(i).type(), sent.get(origins[i]).type());
        }
    }

    /** The stored row for one encoded cell, or null, from each sent column. */
    byte[] align(byte[] @Nullable [] cells) {
        for (int i = 0; i < origins.length; i++) {
            if (origins[i] == NOT_SENT) {
                row.putMissing();
            } else if (retyped[i]) {
                putRetyped(sent.get(origins[i]).type(), cells[origins[i]]);
            } else {
                put(stored.get(i), cells[origins[i]]);
            }
        }
        return row.finish();
    }

    private void put(Column column, byte @Nullable [] encoded) {
        if (encoded != null) {
            row.putCells(encoded, 0, encoded.length);
        } else if (column.nullable()) {
            row.putNull();
        } else {
            // Plans may count on NOT NULL, which the source has since dropped.
            row.putUndecodable("null");
        }
    }

    private void putRetyped(Type type, byte @Nullable [] encoded) {
        Object value = encoded != null && cell.wrap(encoded).next().isKnown() ? cell.value() : null;
        if (value == null) {
            row.putMissing();
        } else {
            row.putUndecodable(TextForm.format(type.kind(), value));
        }
    }
}
