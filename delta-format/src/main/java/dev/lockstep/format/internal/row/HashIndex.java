package dev.lockstep.format.internal.row;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Finds an entry by its key in two cache misses, where a {@code HashMap} or a tree takes several. The entries are the caller's, and a
 * key may be the start of an array. It is an open table of addresses, each packed with enough of its key's hash to place it and to
 * pass over nearly all other keys.
 */
public final class HashIndex {
    public static final int ADDRESS_BITS = 36;

    /** In place of an address. */
    public static final long NOWHERE = -1;

    /** About what the index takes for an entry. */
    public static final int BYTES_PER_ENTRY = 20;

    private static final int HASH_BITS = Long.SIZE - ADDRESS_BITS;
    private static final long ADDRESS_MASK = (1L << ADDRESS_BITS) - 1;
    private static final long EMPTY = 0;
    private static final int FIRST_SLOTS = 16;
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    // Whoever writes the source's rows cannot choose keys that collide. No result depends on the order of the slots.
    private static final long SEED = ThreadLocalRandom.current().nextLong();
    private static final long WORD_SEED = ThreadLocalRandom.current().nextLong();
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    /** The entries, each at an address of at most {@link #ADDRESS_BITS} bits. */
    public interface Entries {
        boolean hasKey(long address, byte[] key, int keyLength);

        /** Reads an entry into the processor's cache, and gives any number that depends on it. */
        int touch(long address);
    }

    private final Entries entries;
    private long[] slots = new long[FIRST_SLOTS];
    private int size;
    private long[] addresses = {};

    /** Keeps the compiler from dropping the loads of {@link #prefetch}. */
    @SuppressWarnings("UnusedVariable")
    private long touched;

    public HashIndex(Entries entries) {
        this.entries = entries;
    }

    public static int hash(byte[] key) {
        return hash(key, 0, key.length);
    }

    /** Folds sixteen bytes at a time into a product. The result is never zero, since zero marks an empty slot. */
    public static int hash(byte[] bytes, int from, int to) {
        long hash = SEED + GOLDEN_RATIO * (to - from);
        if (to - from < Long.BYTES) {
            long word = 0;
            for (int at = from; at < to; at++) {
                word = word << Byte.SIZE | (bytes[at] & 0xFF);
            }
            hash = fold(word ^ WORD_SEED, hash);
        } else {
            int last = to - Long.BYTES;
            for (int at = from; at < to; at += 2 * Long.BYTES) {
                hash = fold(
                        wordAt(bytes, Math.min(at, last)) ^ WORD_SEED,
                        wordAt(bytes, Math.min(at + Long.BYTES, last)) ^ hash);
            }
        }
        return (int) (fold(hash, GOLDEN_RATIO) >>> ADDRESS_BITS) | 1;
    }

    private static long wordAt(byte[] bytes, int at) {
        return (long) WORD.get(bytes, at);
    }

    private static long fold(long left, long right) {
        return (left * right) ^ Math.multiplyHigh(left, right);
    }

    public static int[] hashes(List<byte[]> keys) {
        int[] hashes = new int[keys.size()];
        for (int i = 0; i < hashes.length; i++) {
            hashes[i] = hash(keys.get(i));
        }
        return hashes;
    }

    /** The address of the key's entry, or {@link #NOWHERE}. */
    public long find(byte[] key) {
        return size == 0 ? NOWHERE : find(key, key.length, hash(key));
    }

    public long find(byte[] key, int length, int hash) {
        long slot = slots[probe(key, length, hash)];
        return slot == EMPTY ? NOWHERE : slot & ADDRESS_MASK;
    }

    /**
     * Brings the slots and entries of some hashes into the processor's cache. Misses in a short loop overlap, and then cost a
     * tenth of what each costs alone.
     *
     * @return about how many of them have an entry
     */
    public int prefetch(int[] hashes) {
        long sum = 0;
        for (int hash : hashes) {
            sum += slots[home(hash)];
        }
        int found = 0;
        addresses = addresses.length < hashes.length ? new long[hashes.length] : addresses;
        for (int hash : hashes) {
            int at = home(hash);
            while (slots[at] != EMPTY && hashOf(slots[at]) != hash) {
                at = next(at);
            }
            addresses[found] = slots[at] & ADDRESS_MASK;
            found += slots[at] == EMPTY ? 0 : 1;
        }
        for (int i = 0; i < found; i++) {
            sum += entries.touch(addresses[i]);
        }
        touched = sum;
        return found;
    }

    /** Adds a key that is absent. */
    public void add(int hash, long address) {
        place(slotOf(hash, address));
        if (++size > slots.length - slots.length / 3) {
            grow();
        }
    }

    /** Points a key that is present at another address. */
    public void move(byte[] key, int hash, long address) {
        slots[probe(key, key.length, hash)] = slotOf(hash, address);
    }

    /** Removes a key if it is present. Later slots move up, so that no search stops at the gap too early. */
    public void remove(byte[] key, int length, int hash) {
        int mask = slots.length - 1;
        int gap = probe(key, length, hash);
        if (slots[gap] == EMPTY) {
            return;
        }
        for (int at = next(gap); slots[at] != EMPTY; at = next(at)) {
            if (((at - home(hashOf(slots[at]))) & mask) >= ((at - gap) & mask)) {
                slots[gap] = slots[at];
                gap = at;
            }
        }
        slots[gap] = EMPTY;
        size--;
    }

    public int size() {
        return size;
    }

    private int probe(byte[] key, int length, int hash) {
        int at = home(hash);
        while (slots[at] != EMPTY
                && (hashOf(slots[at]) != hash || !entries.hasKey(slots[at] & ADDRESS_MASK, key, length))) {
            at = next(at);
        }
        return at;
    }

    /** The first slot to probe. It comes from the hash's high bits, so that growing fills the new table from front to back. */
    private int home(int hash) {
        return (int) (((long) hash * slots.length) >>> HASH_BITS);
    }

    private int next(int at) {
        return (at + 1) & (slots.length - 1);
    }

    private static long slotOf(int hash, long address) {
        return ((long) hash << ADDRESS_BITS) | address;
    }

    private static int hashOf(long slot) {
        return (int) (slot >>> ADDRESS_BITS);
    }

    private void grow() {
        long[] old = slots;
        slots = new long[old.length * 2];
        for (long slot : old) {
            if (slot != EMPTY) {
                place(slot);
            }
        }
    }

    private void place(long slot) {
        int at = home(hashOf(slot));
        while (slots[at] != EMPTY) {
            at = next(at);
        }
        slots[at] = slot;
    }

    public void clear() {
        // Keeps the table unless it is far too large, since the next batch will be about as large as this one.
        if (slots.length <= FIRST_SLOTS + 8L * size) {
            Arrays.fill(slots, EMPTY);
        } else {
            slots = new long[FIRST_SLOTS];
        }
        size = 0;
    }
}
