package dev.lockstep.transaction.internal.kv;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * Sorts an {@link Arena}'s entries by key, most significant bytes first. Each pass sorts plain numbers that hold four bytes of a key
 * and its entry's index, and leaves the ties to the next. It visits the arena once a pass, where comparing keys would miss the
 * processor's cache each time.
 */
final class KeySort {
    private static final int DIGIT_BYTES = Integer.BYTES;
    private static final int INDEX_BITS = 29;
    private static final long INDEX_MASK = (1L << INDEX_BITS) - 1;

    /** Entries whose keys agree in their first {@code depth} bytes. */
    private record Ties(int from, int to, int depth) {}

    private KeySort() {}

    /** The addresses of the live entries, in key order. */
    static long[] sort(Arena arena) {
        long[] addresses = arena.liveAddresses();
        long[] sorted = new long[addresses.length];
        Arrays.setAll(sorted, index -> index);
        Deque<Ties> pending = new ArrayDeque<>();
        for (Ties ties = new Ties(0, sorted.length, 0); ties != null; ties = pending.poll()) {
            for (int at = ties.from; at < ties.to; at++) {
                long index = sorted[at] & INDEX_MASK;
                sorted[at] = digit(arena, addresses[(int) index], ties.depth) | index;
            }
            Arrays.sort(sorted, ties.from, ties.to);
            pushTies(sorted, ties, pending);
        }
        Arrays.setAll(sorted, at -> addresses[(int) (sorted[at] & INDEX_MASK)]);
        return sorted;
    }

    /** The bytes from a depth on, and then how many of them the key has, so that a key sorts before itself with a zero added. */
    private static long digit(Arena arena, long address, int depth) {
        long length = Math.min(arena.keyLength(address) - depth, DIGIT_BYTES);
        return (arena.head(address, depth) & (-1L << Integer.SIZE)) | (length << INDEX_BITS);
    }

    private static void pushTies(long[] sorted, Ties within, Deque<Ties> pending) {
        for (int from = within.from, to; from < within.to; from = to) {
            to = from + 1;
            while (to < within.to && (sorted[from] ^ sorted[to]) >>> INDEX_BITS == 0) {
                to++;
            }
            if (to - from > 1) {
                pending.push(new Ties(from, to, within.depth + DIGIT_BYTES));
            }
        }
    }
}
