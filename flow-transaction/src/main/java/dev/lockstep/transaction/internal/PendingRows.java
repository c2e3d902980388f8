package dev.lockstep.transaction.internal;

import dev.lockstep.transaction.internal.kv.Cursor;
import dev.lockstep.transaction.internal.kv.KeyRange;
import dev.lockstep.transaction.internal.kv.KeyValueReader;
import dev.lockstep.transaction.internal.kv.Overlay;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's source rows: the tables at its version, under its changes.
 *
 * <p>While the changes are few, each is held beside the row that it replaces, so a commit reads nothing twice. Past a
 * budget, and for a scan, they move to an overlay, which can spill. At most one of the two holds anything.
 */
final class PendingRows implements KeyValueReader {
    private static final long MAX_HELD_BYTES = 4 << 20;
    private static final int ROW_OVERHEAD_BYTES = 240;

    /** One key of a table, with what it held and what it is to hold. Null is no row. */
    static final class Slot {
        final int table;
        final byte[] key;
        final byte[] address;
        final byte @Nullable [] latest;
        final @Nullable StoredRow before;

        @Nullable
        StoredRow after;

        private boolean isHeld;

        private Slot(int table, byte[] key, byte[] address, byte @Nullable [] latest, @Nullable StoredRow before) {
            this.table = table;
            this.key = key;
            this.address = address;
            this.latest = latest;
            this.before = before;
            this.after = before;
        }
    }

    private final VersionedTables tables;
    private final long heldBudget;
    private final Overlay overflow;
    private final TreeMap<byte[], Slot> held = new TreeMap<>(Arrays::compareUnsigned);
    private long heldBytes;
    private long version;

    /** Saves a second lookup, since a write nearly always follows a read of the same key. */
    private @Nullable Slot lastVisited;

    PendingRows(VersionedTables tables, long version, Path scratch, long budgetBytes) {
        this.tables = tables;
        this.version = version;
        this.heldBudget = Math.min(budgetBytes, MAX_HELD_BYTES);
        this.overflow = new Overlay(tables.at(() -> this.version), scratch, budgetBytes);
    }

    /** Moves reads to another version. The old rows that were remembered for the changes may differ there. */
    void moveTo(long newVersion) {
        if (newVersion != version) {
            release();
            version = newVersion;
        }
    }

    @Nullable
    StoredRow row(int table, byte[] key) {
        if (overflow.isEmpty()) {
            return visit(table, key).after;
        }
        byte[] value = overflow.get(TableKey.address(table, key));
        return value == null ? null : StoredRow.decode(key, value);
    }

    void write(int table, byte[] key, @Nullable StoredRow row) {
        if (!overflow.isEmpty()) {
            writeToOverflow(TableKey.address(table, key), row);
            return;
        }
        Slot slot = visit(table, key);
        slot.after = row;
        heldBytes += row == null ? 0 : row.row().length;
        if (!slot.isHeld) {
            slot.isHeld = true;
            held.put(slot.address, slot);
            heldBytes += ROW_OVERHEAD_BYTES + 2L * (key.length + (slot.latest == null ? 0 : slot.latest.length));
        }
        if (heldBytes > heldBudget) {
            release();
        }
    }

    private Slot visit(int table, byte[] key) {
        Slot slot = lastVisited;
        if (slot == null || slot.table != table || !Arrays.equals(slot.key, key)) {
            byte[] address = TableKey.address(table, key);
            slot = held.get(address);
            slot = slot == null ? read(table, key, address) : slot;
            lastVisited = slot;
        }
        return slot;
    }

    private Slot read(int table, byte[] key, byte[] address) {
        byte[] latest = tables.latest(address);
        return new Slot(table, key, address, latest, tables.rowAt(version, key, address, latest));
    }

    private void writeToOverflow(byte[] address, @Nullable StoredRow row) {
        if (row == null) {
            overflow.remove(address);
        } else {
            overflow.put(address, row.value());
        }
    }

    private void release() {
        held.forEach((address, slot) -> writeToOverflow(address, slot.after));
        forgetHeld();
    }

    private void forgetHeld() {
        held.clear();
        heldBytes = 0;
        lastVisited = null;
    }

    @Override
    public byte @Nullable [] get(byte[] address) {
        release();
        return overflow.get(address);
    }

    @Override
    public Cursor scan(KeyRange range) {
        release();
        return overflow.scan(range);
    }

    boolean isEmpty() {
        return held.isEmpty() && overflow.isEmpty();
    }

    /** Hands over the changes in key order, and forgets them. */
    void drainTo(Consumer<Slot> target) {
        for (Slot slot : held.values()) {
            target.accept(slot);
        }
        forgetHeld();
        overflow.drainTo((address, value) -> {
            TableKey place = TableKey.decode(address);
            Slot slot = read(place.table(), place.key(), address);
            slot.after = value == null ? null : StoredRow.decode(place.key(), value);
            target.accept(slot);
        });
    }

    void clear() {
        forgetHeld();
        overflow.clear();
    }
}
