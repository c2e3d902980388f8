package dev.lockstep.transaction.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A table's row under its key. A table without a primary key uses the whole row as key, and counts the copies. */
@SuppressWarnings("ArrayRecordComponent") // The arrays are never modified, and stored rows are not compared.
public record StoredRow(byte[] key, byte[] row, long copies) {
    private static final byte[] ROW_IS_KEY = {};

    public byte[] value() {
        return ByteSink.prefixed(copies, rowUnlessKey());
    }

    /** The row as the tables store it: the number of the version that wrote it, then its value. */
    byte[] stamped(long version) {
        byte[] rest = rowUnlessKey();
        byte[] stamped = new byte[ByteSink.unsignedBytes(version) + ByteSink.unsignedBytes(copies) + rest.length];
        int at = ByteSink.putUnsigned(stamped, ByteSink.putUnsigned(stamped, 0, version), copies);
        System.arraycopy(rest, 0, stamped, at, rest.length);
        return stamped;
    }

    private byte[] rowUnlessKey() {
        return Arrays.equals(key, row) ? ROW_IS_KEY : row;
    }

    public static StoredRow decode(byte[] key, byte[] value) {
        return read(key, new ByteSource(value));
    }

    static StoredRow read(byte[] key, ByteSource value) {
        long copies = value.getUnsigned();
        return new StoredRow(key, value.hasRemaining() ? value.getRemaining() : key, copies);
    }

    /** The change between two states of a key, where null is no row, or null if they are the same. */
    public static @Nullable Change difference(@Nullable StoredRow old, @Nullable StoredRow now) {
        if (old != null && now != null && !Arrays.equals(old.row, now.row)) {
            return new Change(old.row, now.row, 1);
        }
        long weight = (now == null ? 0 : now.copies) - (old == null ? 0 : old.copies);
        return weight == 0 ? null : Change.of(requireNonNull(now == null ? old : now).row, weight);
    }

    /** The row that a key holds after a change from {@link #difference}, or null if it has none. */
    static @Nullable StoredRow apply(byte[] key, @Nullable StoredRow old, Change change) {
        long copies = (old == null ? 0 : old.copies)
                - (change.before() == null ? 0 : change.copies())
                + (change.after() == null ? 0 : change.copies());
        byte[] row = requireNonNull(change.after() == null ? change.before() : change.after());
        return copies == 0 ? null : new StoredRow(key, row, copies);
    }
}
