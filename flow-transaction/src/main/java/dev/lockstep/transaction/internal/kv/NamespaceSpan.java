package dev.lockstep.transaction.internal.kv;

import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.Arrays;

/**
 * The part of a run that belongs to one table, or to one view's operator state. See {@link Keys#namespace}.
 *
 * @param bytes of its keys and values
 *
 * @param first the start of its least key, and {@code last} that of its greatest
 */
record NamespaceSpan(long namespace, long bytes, ByteKey first, ByteKey last) {
    private static final int BOUND_BYTES = 48;

    static NamespaceSpan of(long namespace, long bytes, byte[] firstKey, byte[] lastKey) {
        return new NamespaceSpan(namespace, bytes, bound(firstKey), bound(lastKey));
    }

    private static ByteKey bound(byte[] key) {
        return new ByteKey(Arrays.copyOf(key, Math.min(key.length, BOUND_BYTES)));
    }

    /** A part whose key range is unknown, so that no lookup may skip it. */
    static NamespaceSpan unbounded(long namespace, long bytes) {
        byte[] greatest = new byte[BOUND_BYTES];
        Arrays.fill(greatest, (byte) 0xFF);
        return of(namespace, bytes, new byte[0], greatest);
    }

    NamespaceSpan withBoundsFrom(ByteSource in) {
        return of(namespace, bytes, in.getBytes(), in.getBytes());
    }

    void writeBounds(ByteSink out) {
        out.putBytes(first.bytes()).putBytes(last.bytes());
    }

    boolean endsBefore(byte[] key) {
        return Arrays.compareUnsigned(last.bytes(), 0, last.bytes().length, key, 0, Math.min(key.length, BOUND_BYTES))
                < 0;
    }

    boolean startsAfter(byte[] key) {
        return Arrays.compareUnsigned(first.bytes(), key) > 0;
    }

    boolean overlaps(NamespaceSpan other) {
        return namespace == other.namespace && !endsBefore(other.first.bytes()) && !other.endsBefore(first.bytes());
    }
}
