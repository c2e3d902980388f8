package dev.lockstep.core.internal.ingest;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.LayoutChange;
import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.row.Tag;
import dev.lockstep.transaction.internal.KeyedRows;
import dev.lockstep.transaction.internal.StoredRow;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Moves a table's stored rows into a new layout, with their cells converted and under their new keys. */
final class RowRewrite {
    private final List<Optional<LayoutChange.Origin>> origins;
    private final boolean keyed;
    private final boolean keepsKeys;
    private final RowKeys keys;
    private final RowReader reader = new RowReader();
    private final RowWriter writer = new RowWriter();

    RowRewrite(LayoutChange change, TableLayout after) {
        origins = change.origins(after);
        keyed = after.schema().key().isPresent();
        keepsKeys = change.keepsKeys(after);
        keys = new RowKeys(after.storedSchema());
    }

    /**
     * Tells whether every value and key fits the new definition. It stops at the first that does not.
     *
     * @param old the same rows as {@code rows} has now, in a transaction that does not see these writes
     */
    boolean apply(KeyedRows old, KeyedRows rows) {
        if (!keepsKeys) {
            old.all().forEachRemaining(stored -> rows.remove(stored.key()));
        }
        for (Iterator<StoredRow> all = old.all(); all.hasNext(); ) {
            StoredRow moved = move(all.next());
            if (moved == null) {
                return false;
            }
            StoredRow twin = keepsKeys ? null : rows.get(moved.key());
            long copies = moved.copies() + (twin == null ? 0 : twin.copies());
            if (keyed && copies > 1) {
                return false;
            }
            rows.set(new StoredRow(moved.key(), moved.row(), copies));
        }
        return true;
    }

    private @Nullable StoredRow move(StoredRow stored) {
        try {
            byte[] row = convert(stored.row());
            return new StoredRow(keyed ? keys.of(row) : row, row, stored.copies());
        } catch (LockstepException misfit) {
            return null;
        }
    }

    private byte[] convert(byte[] row) {
        for (Optional<LayoutChange.Origin> origin : origins) {
            if (origin.isEmpty()) {
                writer.putMissing();
                continue;
            }
            Tag tag = reader.wrap(row).seek(origin.get().slot());
            if (tag == Tag.NULL || origin.get().conversion().keepsBytes()) {
                writer.putCell(reader);
            } else if (tag.isKnown()) {
                writer.putValue(origin.get().conversion().function().apply(requireNonNull(reader.value())));
            } else {
                throw ErrorCode.VALUE_INVALID.error("a stored value is not known");
            }
        }
        return writer.finish();
    }
}
