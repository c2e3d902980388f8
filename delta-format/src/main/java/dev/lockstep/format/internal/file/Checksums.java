package dev.lockstep.format.internal.file;

import java.util.zip.CRC32C;

/** CRC-32C, which guards everything that a store holds. */
public final class Checksums {
    private Checksums() {}

    public static int of(byte[] bytes, int offset, int length) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, offset, length);
        return (int) checksum.getValue();
    }
}
