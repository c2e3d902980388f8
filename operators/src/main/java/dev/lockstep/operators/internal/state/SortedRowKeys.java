package dev.lockstep.operators.internal.state;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Suffixes that keep rows in order: a sort key, the row, and the length of the key. */
public final class SortedRowKeys {
    private SortedRowKeys() {}

    public static byte[] of(byte[] sortKey, byte[] row) {
        return ByteBuffer.allocate(sortKey.length + row.length + Integer.BYTES)
                .put(sortKey)
                .put(row)
                .putInt(sortKey.length)
                .array();
    }

    public static byte[] sortKey(byte[] address) {
        return Arrays.copyOf(address, keyLength(address));
    }

    public static byte[] row(byte[] address) {
        return Arrays.copyOfRange(address, keyLength(address), address.length - Integer.BYTES);
    }

    private static int keyLength(byte[] address) {
        return ByteBuffer.wrap(address).getInt(address.length - Integer.BYTES);
    }
}
