package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.file.Checksums;
import java.util.Arrays;

/**
 * Finds an {@link Arena}'s entry by its key in two cache misses, where a tree takes several. A key may be the start of an array. It is an open
 * table of addresses, each packed with enough of its key's hash to place it and to pass over nearly all other keys.
 */
final class HashIndex {

    private static final int HASH_BITS = Long.SIZE - Arena.ADDRESS_BITS;
    private static final long ADDRESS_MASK = (1L << Arena.ADDRESS_BITS) - 1;
    private static final long EMPTY = 0;
    private static final int FIRST_SLOTS = 16;

    private final Arena arena;
    private long[] slots = new long[FIRST_SLOTS];
    private int size;

    HashIndex(Arena arena) {
        this.arena = arena;
    }

    /** Hashes a key. The result is never zero, since zero marks an empty slot. */
    static int hash(byte[] key, int length) {
        return ((Checksums.of(key, 0, length) * 0x9E3779B1) >>> (Integer.SIZE - HASH_BITS)) | 1;
    }

    /** The address of the key's entry, or {@link Arena#NOWHERE}. */
    long find(byte[] key, int length, int hash) {
        long slot = slots[probe(key, length, hash)];
        return slot == EMPTY ? Arena.NOWHERE : slot & ADDRESS_MASK;
    }

    void put(byte[] key, int length, int hash, long address) {
        int at = probe(key, length, hash);
        size += slots[at] == EMPTY ? 1 : 0;
        slots[at] = ((long) hash << Arena.ADDRESS_BITS) | address;
        if (size > slots.length - slots.length / 3) {
            grow();
        }
    }

    /** The key must be present. Later slots move up, so that no search stops at the gap too early. */
    void remove(byte[] key, int hash) {
        int mask = slots.length - 1;
        int gap = probe(key, key.length, hash);
        for (int at = (gap + 1) & mask; slots[at] != EMPTY; at = (at + 1) & mask) {
            if (((at - home(hashOf(slots[at]))) & mask) >= ((at - gap) & mask)) {
                slots[gap] = slots[at];
                gap = at;
            }
        }
        slots[gap] = EMPTY;
        size--;
    }

    int size() {
        return size;
    }

    private int probe(byte[] key, int length, int hash) {
        int at = home(hash);
        while (slots[at] != EMPTY
                && (hashOf(slots[at]) != hash || !arena.hasKey(slots[at] & ADDRESS_MASK, key, length))) {
            at = (at + 1) & (slots.length - 1);
        }
        return at;
    }

    /**
     * The first slot to probe. It comes from the hash's high bits, so that growing fills the new table from front to
     * back.
     */
    private int home(int hash) {
        return (int) (((long) hash * slots.length) >>> HASH_BITS);
    }

    private static int hashOf(long slot) {
        return (int) (slot >>> Arena.ADDRESS_BITS);
    }

    private void grow() {
        long[] old = slots;
        slots = new long[old.length * 2];
        for (long slot : old) {
            if (slot != EMPTY) {
                int at = home(hashOf(slot));
                while (slots[at] != EMPTY) {
                    at = (at + 1) & (slots.length - 1);
                }
                slots[at] = slot;
            }
        }
    }

    void clear() {
        // Keeps the table unless it is far too large, since the next batch will be about as large as this one.
        if (slots.length <= FIRST_SLOTS + 8L * size) {
            Arrays.fill(slots, EMPTY);
        } else {
            slots = new long[FIRST_SLOTS];
        }
        size = 0;
    }
}
