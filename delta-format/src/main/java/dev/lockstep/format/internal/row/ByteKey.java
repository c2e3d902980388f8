package dev.lockstep.format.internal.row;

import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Bytes as a key of a hash map. Being comparable keeps the map fast when hashes collide. */
public final class ByteKey implements Comparable<ByteKey> {
    private final byte[] bytes;
    private final int hash;

    public ByteKey(byte[] bytes) {
        this.bytes = bytes;
        // The processor computes this checksum many bytes at a time, which Arrays.hashCode does not on JDK 17.
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, 0, bytes.length);
        this.hash = (int) checksum.getValue();
    }

    public byte[] bytes() {
        return bytes;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ByteKey key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public int compareTo(ByteKey other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }
}
