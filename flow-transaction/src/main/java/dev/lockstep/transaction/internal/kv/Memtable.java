package dev.lockstep.transaction.internal.kv;

import static dev.lockstep.format.internal.row.HashIndex.NOWHERE;

import dev.lockstep.format.internal.row.HashIndex;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The newest entries of a store or an overlay, in an {@link Arena}. */
final class Memtable {
    private static final int TREE_BYTES_PER_ENTRY = 24;

    private final Arena arena = new Arena();
    private final KeyTree tree = new KeyTree(arena);
    private final Sections sections = new Sections(arena, tree);

    /** The value, the tombstone, or null. */
    byte @Nullable [] get(byte[] key) {
        long address = sections.find(key);
        return address == NOWHERE || !arena.isLive(address) ? null : arena.value(address);
    }

    /** Whether a section, which is given by its bare key, may have entries. */
    boolean mayHold(byte[] section) {
        return sections.mayHold(section);
    }

    void prefetch(List<byte[]> keys) {
        sections.prefetch(keys);
    }

    void put(byte[] key, byte[] value) {
        sections.put(key, value);
    }

    /** Takes a key out without leaving a tombstone. */
    void erase(byte[] key) {
        sections.erase(key);
    }

    /** Includes tombstones. */
    Cursor scan(KeyRange range) {
        return entries() == 0 ? Cursor.EMPTY : sections.scan(range);
    }

    /**
     * The entries of a memtable that takes no more writes. Another thread may read them while the owner goes on scanning, since
     * they rely on nothing that a scan rearranges.
     */
    record Sealed(long entries, long bytes, Supplier<Cursor> sorted) {}

    Sealed seal() {
        return new Sealed(entries(), bytes(), sortedLater());
    }

    private Supplier<Cursor> sortedLater() {
        return sections.isSorted() ? () -> tree.scan(KeyRange.ALL) : () -> arena.entriesAt(KeySort.sort(arena));
    }

    /**
     * Scans all entries, tombstones included, in no order. Unlike other cursors it allows writes meanwhile, and may
     * miss them.
     */
    Cursor unsorted() {
        return arena.inOrderOfWriting();
    }

    long entries() {
        return arena.liveEntries();
    }

    long bytes() {
        return arena.bytes() + entries() * TREE_BYTES_PER_ENTRY + (long) sections.size() * HashIndex.BYTES_PER_ENTRY;
    }

    void clear() {
        if (arena.bytes() > 0) {
            tree.clear();
            sections.clear();
            arena.clear();
        }
    }
}
