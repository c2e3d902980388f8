package dev.lockstep.expressions.internal.block;

import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.KeyWriter;

/** Writes keys whose unsigned byte order is that of an ORDER BY. None is a prefix of another. Not thread-safe. */
public final class SortKeys {
    private static final int NULL_FIRST = 0;
    private static final int VALUE = 1;
    private static final int NULL_LAST = 2;

    private final KeyWriter values = new KeyWriter();
    private final ByteSink out = new ByteSink();

    public void put(Block column, int row, boolean descending, boolean nullsFirst, TextOrder order) {
        if (column.isNull(row)) {
            out.putByte(nullsFirst ? NULL_FIRST : NULL_LAST);
            return;
        }
        column.writeKey(row, values, order);
        byte[] key = values.finish();
        for (int i = 0; descending && i < key.length; i++) {
            key[i] = (byte) ~key[i];
        }
        out.putByte(VALUE).putRaw(key);
    }

    public byte[] finish() {
        return out.take();
    }
}
