package dev.lockstep.transaction.internal.kv;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Sorts an {@link Arena}'s entries by key, most significant bytes first. It copies seven bytes of each key into a number, sorts those
 * a byte at a time, and visits the arena again only for ties. Comparing keys would miss the processor's cache each time.
 */
final class KeySort {
    private static final int DIGIT_BYTES = Long.BYTES - 1;
    private static final int BUCKETS = 1 << Byte.SIZE;
    private static final int FEWEST_FOR_BUCKETS = 48;

    /** Bounds a pass's search for shared bytes. Long keys that part one at a time would otherwise be read whole in each. */
    private static final int MAX_SKIPPED_BYTES = 128;

    /** Entries whose keys agree in their first {@code depth} bytes. */
    private record Ties(int from, int to, int depth) {}

    private final Arena arena;
    private final long[] addresses;
    private final long[] digits;

    private KeySort(Arena arena, long[] addresses) {
        this.arena = arena;
        this.addresses = addresses;
        this.digits = new long[addresses.length];
    }

    /** The addresses of the live entries, in key order. */
    static long[] sort(Arena arena) {
        return sort(arena, arena.liveAddresses());
    }

    /** Sorts some addresses in place, whose keys all differ. */
    static long[] sort(Arena arena, long[] addresses) {
        if (!isAscending(arena, addresses)) {
            new KeySort(arena, addresses).sortAll();
        }
        return addresses;
    }

    private static boolean isAscending(Arena arena, long[] addresses) {
        int at = 1;
        while (at < addresses.length && arena.compareKeys(addresses[at - 1], addresses[at]) < 0) {
            at++;
        }
        return at >= addresses.length;
    }

    private void sortAll() {
        Deque<Ties> pending = new ArrayDeque<>();
        for (Ties ties = new Ties(0, addresses.length, 0); ties != null; ties = pending.poll()) {
            int depth = readDigits(ties);
            sortDigits(ties.from, ties.to);
            pushTies(ties.from, ties.to, depth + DIGIT_BYTES, pending);
        }
    }

    /** Skips bytes that all the keys share, reads the digits from there, and gives their depth. */
    private int readDigits(Ties ties) {
        if (ties.depth > 0) {
            arena.prefetch(addresses, ties.from, ties.to);
        }
        long first = addresses[ties.from];
        int depth = Math.min(arena.keyLength(first), ties.depth + MAX_SKIPPED_BYTES);
        for (int at = ties.from + 1; at < ties.to && depth > ties.depth; at++) {
            depth = arena.firstDifference(addresses[at], first, ties.depth, depth);
        }
        for (int at = ties.from; at < ties.to; at++) {
            // The last byte is the digit's length, so that a key sorts before itself with a zero added.
            digits[at] = (arena.head(addresses[at], depth) & -BUCKETS)
                    | Math.min(arena.keyLength(addresses[at]) - depth, DIGIT_BYTES);
        }
        return depth;
    }

    /** A radix sort in place, which starts at the highest bit in which the digits differ. */
    private void sortDigits(int from, int to) {
        if (to - from < FEWEST_FOR_BUCKETS) {
            sortFew(from, to);
            return;
        }
        long differing = 0;
        for (int at = from; at < to; at++) {
            differing |= digits[at] ^ digits[from];
        }
        if (differing == 0) {
            return;
        }
        int start = from;
        for (int end :
                distribute(from, to, Math.max(0, Long.SIZE - Byte.SIZE - Long.numberOfLeadingZeros(differing)))) {
            if (end - start > 1) {
                sortDigits(start, end);
            }
            start = end;
        }
    }

    /** Swaps each entry into the bucket that eight bits of its digit name, and gives where each bucket ends. */
    private int[] distribute(int from, int to, int shift) {
        int[] ends = new int[BUCKETS];
        for (int at = from; at < to; at++) {
            ends[bucket(at, shift)]++;
        }
        int[] filled = new int[BUCKETS];
        for (int bucket = 0, start = from; bucket < BUCKETS; start = ends[bucket++]) {
            filled[bucket] = start;
            ends[bucket] += start;
        }
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            while (filled[bucket] < ends[bucket]) {
                int at = filled[bucket];
                swap(at, filled[bucket(at, shift)]++);
            }
        }
        return ends;
    }

    private int bucket(int at, int shift) {
        return (int) ((digits[at] ^ Long.MIN_VALUE) >>> shift) & (BUCKETS - 1);
    }

    private void sortFew(int from, int to) {
        for (int next = from + 1; next < to; next++) {
            for (int at = next; at > from && digits[at - 1] > digits[at]; at--) {
                swap(at - 1, at);
            }
        }
    }

    private void swap(int one, int other) {
        long digit = digits[one];
        long address = addresses[one];
        digits[one] = digits[other];
        addresses[one] = addresses[other];
        digits[other] = digit;
        addresses[other] = address;
    }

    private void pushTies(int from, int to, int depth, Deque<Ties> pending) {
        for (int start = from, end; start < to; start = end) {
            end = start + 1;
            while (end < to && digits[start] == digits[end]) {
                end++;
            }
            if (end - start > 1) {
                pending.push(new Ties(start, end, depth));
            }
        }
    }
}
