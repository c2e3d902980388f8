package dev.lockstep.format.internal.delta;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import org.jspecify.annotations.Nullable;

/**
 * A row that is added, removed or replaced.
 *
 * @param copies how often, which is more than once only where rows have no key
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are never modified, and changes are not compared.
public record Change(byte @Nullable [] before, byte @Nullable [] after, long copies) {
    private static final int HAS_BEFORE = 1;
    private static final int HAS_AFTER = 2;
    private static final int FLAG_BITS = 2;

    /** Adds a row if the weight is positive, and removes it otherwise. */
    public static Change of(byte[] row, long weight) {
        return weight > 0 ? new Change(null, row, weight) : new Change(row, null, -weight);
    }

    /** The length of its rows. */
    public int bytes() {
        return (before == null ? 0 : before.length) + (after == null ? 0 : after.length);
    }

    /** The first byte written is never zero, which leaves that value to mark other records. */
    public void write(ByteSink out) {
        out.putUnsigned(Math.multiplyExact(copies, 1 << FLAG_BITS)
                | (before == null ? 0 : HAS_BEFORE)
                | (after == null ? 0 : HAS_AFTER));
        if (before != null) {
            out.putBytes(before);
        }
        if (after != null) {
            out.putBytes(after);
        }
    }

    /** Reads a change, or gives null after reading a zero byte. */
    public static @Nullable Change read(ByteSource in) {
        long head = in.getUnsigned();
        if (head == 0) {
            return null;
        }
        byte[] before = (head & HAS_BEFORE) == 0 ? null : in.getBytes();
        byte[] after = (head & HAS_AFTER) == 0 ? null : in.getBytes();
        return new Change(before, after, head >>> FLAG_BITS);
    }

    public static void skip(ByteSource in) {
        for (int rows = Long.bitCount(in.getUnsigned() & (HAS_BEFORE | HAS_AFTER)); rows > 0; rows--) {
            in.skip(in.getCount());
        }
    }
}
