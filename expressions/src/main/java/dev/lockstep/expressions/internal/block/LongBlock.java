package dev.lockstep.expressions.internal.block;

import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Layout;
import java.util.Arrays;

/** Booleans, integers, dates, times, timestamps or enums. */
public final class LongBlock extends Block {
    private final long[] values;

    public LongBlock(int capacity) {
        super(capacity);
        values = new long[capacity];
    }

    /** The backing array. A null row's slot holds anything. */
    public long[] values() {
        return values;
    }

    @Override
    public Long get(int row) {
        return values[row];
    }

    @Override
    public void set(int row, Object value) {
        values[row] = (Long) value;
    }

    @Override
    public Layout layout() {
        return Layout.LONG;
    }

    @Override
    void repeatFirstValue() {
        Arrays.fill(values, values[0]);
    }

    @Override
    void pickValues(Block from, int[] rows, int count) {
        long[] source = ((LongBlock) from).values;
        for (int i = 0; i < count; i++) {
            values[i] = source[rows[i]];
        }
    }

    @Override
    void copyValue(int row, Block from, int fromRow) {
        values[row] = ((LongBlock) from).values[fromRow];
    }

    @Override
    public void read(int row, RowReader cell) {
        values[row] = cell.asLong();
    }

    @Override
    void writeValue(int row, RowWriter out) {
        out.putLong(values[row]);
    }

    @Override
    void writeValueKey(int row, KeyWriter out) {
        out.putLong(values[row]);
    }
}
