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

    byte[] value() {
        return ByteSink.prefixed(copies, Arrays.equals(key, row) ? ROW_IS_KEY : row);
    }

    static StoredRow decode(byte[] key, byte[] value) {
        ByteSource in = new ByteSource(value);
        long copies = in.getUnsigned();
        return new StoredRow(key, in.hasRemaining() ? in.getRemaining() : key, copies);
    }

    /** The change between two different stored values of a key, where null is no row. */
    static Change difference(byte[] key, byte @Nullable [] before, byte @Nullable [] after) {
        StoredRow old = before == null ? null : decode(key, before);
        StoredRow now = after == null ? null : decode(key, after);
        if (old != null && now != null && !Arrays.equals(old.row, now.row)) {
            return new Change(old.row, now.row, 1);
        }
        long weight = (now == null ? 0 : now.copies) - (old == null ? 0 : old.copies);
        return Change.of(requireNonNull(now == null ? old : now).row, weight);
    }

    /** The stored value after such a change. */
    static byte @Nullable [] apply(byte[] key, byte @Nullable [] before, Change change) {
        long copies = (before == null ? 0 : decode(key, before).copies)
                - (change.before() == null ? 0 : change.copies())
                + (change.after() == null ? 0 : change.copies());
        byte[] row = requireNonNull(change.after() == null ? change.before() : change.after());
        return copies == 0 ? null : new StoredRow(key, row, copies).value();
    }
}
