package dev.lockstep.transaction.internal.kv;

import java.nio.LongBuffer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The newest entries, in an {@link Arena}. Table rows mostly arrive in key order, where a tree is already in the
 * processor's cache, so they go straight there. Operator state goes to {@link Partitions}.
 */
final class Memtable {
    private static final int TREE_BYTES_PER_ENTRY = 24;
    private static final int HASH_BYTES_PER_ENTRY = 20;

    private final Arena arena = new Arena();
    private final KeyTree tree = new KeyTree(arena);
    private final Partitions partitions = new Partitions(arena, tree);

    /** The value, the tombstone, or null. */
    byte @Nullable [] get(byte[] key) {
        long address = Keys.isPartitioned(key) ? partitions.find(key) : tree.find(key);
        return address == Arena.NOWHERE || !arena.isLive(address) ? null : arena.value(address);
    }

    void put(byte[] key, byte[] value) {
        if (Keys.isPartitioned(key)) {
            partitions.put(key, value);
        } else {
            killIfAny(tree.put(key, arena.add(key, key.length, value)));
        }
    }

    /** Takes a key out without leaving a tombstone. */
    void erase(byte[] key) {
        if (Keys.isPartitioned(key)) {
            partitions.erase(key);
        } else {
            killIfAny(tree.remove(key));
        }
    }

    private void killIfAny(long address) {
        if (address != Arena.NOWHERE) {
            arena.kill(address);
        }
    }

    /** Includes tombstones. */
    Cursor scan(KeyRange range) {
        return entries() == 0 ? Cursor.EMPTY : partitions.size() == 0 ? tree.scan(range) : partitions.scan(range);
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
        if (partitions.isSorted()) {
            return () -> tree.scan(KeyRange.ALL);
        }
        return () -> {
            LongBuffer sorted = LongBuffer.wrap(KeySort.sort(arena));
            return () -> sorted.hasRemaining() ? arena.entry(sorted.get()) : null;
        };
    }

    /** Visits all entries: in key order if they are sorted already, and else in the order of writing. */
    void forEach(Consumer<Entry> action) {
        if (partitions.isSorted()) {
            tree.scan(KeyRange.ALL).forEachRemaining(action);
        } else {
            arena.forEachLive(address -> action.accept(arena.entry(address)));
        }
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
        return arena.bytes() + entries() * TREE_BYTES_PER_ENTRY + (long) partitions.size() * HASH_BYTES_PER_ENTRY;
    }

    void clear() {
        if (arena.bytes() > 0) {
            tree.clear();
            partitions.clear();
            arena.clear();
        }
    }
}
