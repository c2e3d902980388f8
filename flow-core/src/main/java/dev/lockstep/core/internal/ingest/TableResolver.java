package dev.lockstep.core.internal.ingest;

import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.core.internal.hooks.HookPhase;
import dev.lockstep.core.internal.hooks.TableHooks;
import dev.lockstep.core.internal.store.AlteredCells;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.row.Projection;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.row.Tag;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.transaction.internal.KeyedRows;
import dev.lockstep.transaction.internal.StoredRow;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Resolves one table's events against its stored rows: it finds the old row, fills in the values that the source left
 * out as unchanged, and refuses what contradicts the table. The results are the open transaction's pending writes.
 */
public final class TableResolver {
    private final RelationName name;
    private final TableLayout layout;
    private final UnaryOperator<byte[]> toSlots;
    private final Projection toColumns;
    private final @Nullable TableHooks hooks;
    private final KeyedRows rows;
    private final RowKeys keys;
    private final boolean keyed;
    private Supplier<List<Caveat>> caveats = List::of;
    private @Nullable Predicate<byte[]> isStale;
    /** The row that the table's last event deleted, if it was a delete. */
    private byte @Nullable [] lastDeleted;

    /** A table whose columns never change, over rows that another engine keeps. */
    public static TableResolver of(Relation table, KeyedRows rows) {
        return new TableResolver(table.name(), TableLayout.beforeSnapshot(table.schema()), rows, Optional.empty());
    }

    public TableResolver(RelationName name, TableLayout layout, KeyedRows rows, Optional<TableHooks> hooks) {
        this.hooks = hooks.orElse(null);
        this.toColumns = new Projection(layout.slots());
        this.name = name;
        this.layout = layout;
        this.toSlots = layout.toSlots();
        this.rows = rows;
        this.keys = new RowKeys(layout.storedSchema());
        this.keyed = layout.schema().key().isPresent();
    }

    /**
     * Makes it accept the contradictions that the table's unlogged cascades explain.
     *
     * @param known the caveats of any tables. It is asked only when an event does not fit.
     */
    public TableResolver tolerating(Supplier<List<Caveat>> known) {
        caveats = known;
        return this;
    }

    /** Makes it tell the rows of some partitions, whose changes are passed over. */
    TableResolver lacking(Set<Long> partitions) {
        if (!partitions.isEmpty()) {
            PartitionCells cells = PartitionCells.ofSentRows(layout);
            isStale = sent -> partitions.contains(cells.partitionOf(sent));
        }
        return this;
    }

    boolean isStale(byte[] sent) {
        return isStale != null && isStale.test(sent);
    }

    private UnloggedCascades cascades() {
        return UnloggedCascades.of(name, layout, caveats.get());
    }

    public RelationName name() {
        return name;
    }

    public TableLayout layout() {
        return layout;
    }

    public void insert(byte[] sent) {
        byte[] row = received(sent);
        // A change of key comes as a delete and an insert, and only the deleted row has the large values.
        byte[] whole = withUnchangedFrom(lastDeleted, row);
        lastDeleted = null;
        runHooks(HookPhase.BEFORE, null, whole);
        add(keyOf(whole), whole);
        runHooks(HookPhase.AFTER, null, whole);
    }

    public void update(byte @Nullable [] before, byte[] sent) {
        lastDeleted = null;
        if (before == null && !keyed) {
            throw unidentified();
        }
        byte[] after = received(sent);
        replace(find(before == null ? after : received(before)), after);
    }

    public void exchange(byte[] before, byte @Nullable [] sent) {
        lastDeleted = null;
        byte[] claimed = received(before);
        StoredRow old = find(claimed);
        byte[] after = sent == null ? null : received(sent);
        // The old row is not compared in two cases: with a key change PostgreSQL may log only the old key, and a
        // redacting
        // hook may give another value each time.
        if (old != null
                && hooks == null
                && OldRowCheck.firstSlot(layout, old.row(), claimed, Set.of()) >= 0
                && (after == null || Arrays.equals(keyOf(after), old.key()))) {
            requireExplained(old.row(), claimed);
        }
        if (after == null) {
            deleteFound(old);
        } else {
            replace(old, after);
        }
    }

    private void requireExplained(byte[] stored, byte[] claimed) {
        UnloggedCascades cascades = cascades();
        int slot = OldRowCheck.firstSlot(layout, stored, claimed, cascades.slots());
        if (slot >= 0 && !cascades.changesKeys()) {
            throw about(stored, OldRowCheck.error(layout, stored, claimed, slot));
        }
    }

    private void replace(@Nullable StoredRow old, byte[] after) {
        byte[] before = old == null ? null : old.row();
        byte[] whole = withUnchangedFrom(before, after);
        byte[] key = keyOf(whole);
        runHooks(HookPhase.BEFORE, before, whole);
        if (old == null) {
            add(key, whole);
        } else if (keyed && Arrays.equals(key, old.key())) {
            rows.set(new StoredRow(key, whole, 1));
        } else {
            if (keyed) {
                // Checked before the old row goes, so that a refused change has applied nothing.
                requireKeyFree(rows.get(key), whole);
            }
            remove(old);
            add(key, whole);
        }
        runHooks(HookPhase.AFTER, before, whole);
    }

    public void delete(byte[] before) {
        deleteFound(find(received(before)));
    }

    private void deleteFound(@Nullable StoredRow old) {
        if (old != null) {
            removeWithHooks(old);
        }
        lastDeleted = old == null ? null : old.row();
    }

    public void truncate() {
        lastDeleted = null;
        if (hooks == null) {
            forgetRows();
        } else {
            rows.all().forEachRemaining(this::removeEveryCopy);
        }
    }

    public void truncate(Set<Long> partitions) {
        lastDeleted = null;
        PartitionCells cells = PartitionCells.ofStoredRows(layout);
        rows.all().forEachRemaining(row -> {
            if (partitions.contains(cells.partitionOf(row.row()))) {
                removeEveryCopy(row);
            }
        });
    }

    private void removeEveryCopy(StoredRow row) {
        for (long left = row.copies(); left > 0; left--) {
            removeWithHooks(new StoredRow(row.key(), row.row(), left));
        }
    }

    /** Empties the table for a new snapshot. Hooks are not run, since the source has deleted nothing. */
    public void forgetRows() {
        rows.all().forEachRemaining(row -> rows.remove(row.key()));
    }

    private byte[] received(byte[] sent) {
        return toSlots.apply(hooks == null ? sent : hooks.redact(sent));
    }

    private void removeWithHooks(StoredRow old) {
        runHooks(HookPhase.BEFORE, old.row(), null);
        remove(old);
        runHooks(HookPhase.AFTER, old.row(), null);
    }

    private void runHooks(HookPhase phase, byte @Nullable [] before, byte @Nullable [] after) {
        if (hooks != null) {
            hooks.show(
                    phase,
                    before == null ? null : toColumns.apply(before),
                    after == null ? null : toColumns.apply(after));
        }
    }

    public void endTransaction() {
        lastDeleted = null;
    }

    private void add(byte[] key, byte[] row) {
        StoredRow twin = rows.get(key);
        if (twin != null && keyed) {
            requireKeyFree(twin, row);
            removeWithHooks(twin);
        }
        rows.set(new StoredRow(key, row, twin == null || keyed ? 1 : twin.copies() + 1));
    }

    /** A stored row of the same key is no fault if an unlogged cascade may have deleted it. */
    private void requireKeyFree(@Nullable StoredRow twin, byte[] row) {
        if (twin != null && !cascades().freesKeys()) {
            throw about(row, ErrorCode.ROW_DUPLICATED.error("the table already has a row with this key"));
        }
    }

    private void remove(StoredRow old) {
        if (old.copies() == 1) {
            rows.remove(old.key());
        } else {
            rows.set(new StoredRow(old.key(), old.row(), old.copies() - 1));
        }
    }

    /** Null only for a row that a cascade gave another key, and whose old key a later row has taken. */
    private @Nullable StoredRow find(byte[] image) {
        StoredRow old = rows.get(keyOf(image));
        if (old == null && !keyed && !layout.altered().isEmpty()) {
            AlteredCells.blank(layout, rows);
            old = rows.get(image);
        }
        return old == null ? findCascaded(image) : old;
    }

    private @Nullable StoredRow findCascaded(byte[] image) {
        UnloggedCascades cascades = cascades();
        StoredRow old = cascades.search(rows, image);
        if (old == null && !cascades.changesKeys()) {
            throw about(image, ErrorCode.ROW_NOT_FOUND.error("the table has no such row"));
        }
        return old;
    }

    /** Without a key a row is known by its exact bytes, since 2.5 and 2.50 are then two rows. */
    private byte[] keyOf(byte[] row) {
        try {
            return keyed ? keys.of(row) : row;
        } catch (LockstepException e) {
            throw e.with(Fact.TABLE, name);
        }
    }

    /** Fills in the cells that the source has left out as unchanged. */
    public static byte[] withUnchangedFrom(byte @Nullable [] old, byte[] row) {
        if (!RowReader.hasUnchanged(row)) {
            return row;
        }
        RowWriter whole = new RowWriter();
        RowReader oldCells = new RowReader();
        RowReader cells = new RowReader().wrap(row);
        for (int column = 0; cells.hasNext(); column++) {
            if (cells.next() == Tag.NULL_OR_UNCHANGED) {
                // Both readings agree only if the old value was null too.
                if (old == null || oldCells.wrap(old).seek(column) == Tag.NULL) {
                    whole.putNull();
                } else {
                    whole.putUndecodable("null, which may mean unchanged without REPLICA IDENTITY FULL");
                }
            } else if (cells.tag() != Tag.UNCHANGED) {
                whole.putCell(cells);
            } else if (old == null) {
                whole.putMissing();
            } else {
                oldCells.wrap(old).seek(column);
                whole.putCell(oldCells);
            }
        }
        return whole.finish();
    }

    private LockstepException unidentified() {
        return ErrorCode.ROW_UNIDENTIFIED
                .error("an update of a table without a key must bring the old row")
                .with(Fact.TABLE, name);
    }

    private LockstepException about(byte[] row, LockstepException error) {
        return error.with(Fact.TABLE, name).with(Fact.KEY, keys.describe(row));
    }
}
