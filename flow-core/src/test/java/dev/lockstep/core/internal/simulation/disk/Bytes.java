package dev.lockstep.core.internal.simulation.disk;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** The content of a file or of a write. The array is all zeros past the size, so a gap reads as zeros. */
final class Bytes {
    private byte[] array = new byte[0];
    private int size;

    static Bytes take(ByteBuffer source, int length) {
        Bytes bytes = new Bytes();
        bytes.growTo(length);
        source.get(bytes.array, 0, length);
        return bytes;
    }

    int size() {
        return size;
    }

    /** Gives the number of bytes read, or -1 at the end, as a channel does. */
    int read(long offset, ByteBuffer into) {
        if (offset >= size) {
            return into.hasRemaining() ? -1 : 0;
        }
        int length = Math.min(into.remaining(), size - (int) offset);
        into.put(array, (int) offset, length);
        return length;
    }

    void put(int offset, Bytes source, int from, int length) {
        growTo(Math.addExact(offset, length));
        System.arraycopy(source.array, from, array, offset, length);
    }

    void flip(int index, byte mask) {
        array[index] ^= mask;
    }

    void growTo(int least) {
        if (least > array.length) {
            array = Arrays.copyOf(array, Math.max(least, 2 * array.length));
        }
        size = Math.max(size, least);
    }

    void shrinkTo(int most) {
        if (most < size) {
            Arrays.fill(array, most, size, (byte) 0);
            size = most;
        }
    }

    Bytes copy() {
        Bytes copy = new Bytes();
        copy.put(0, this, 0, size);
        return copy;
    }
}
