package dev.lockstep.expressions.internal.block;

import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Layout;
import java.util.Arrays;

/** Floats of either width. */
public final class DoubleBlock extends Block {
    private final double[] values;

    DoubleBlock(int capacity) {
        super(capacity);
        values = new double[capacity];
    }

    /** The backing array. A null row's slot holds anything. */
    public double[] values() {
        return values;
    }

    @Override
    public Double get(int row) {
        return values[row];
    }

    @Override
    public void set(int row, Object value) {
        values[row] = (Double) value;
    }

    @Override
    public Layout layout() {
        return Layout.DOUBLE;
    }

    @Override
    void repeatFirstValue() {
        Arrays.fill(values, values[0]);
    }

    @Override
    void pickValues(Block from, int[] rows, int count) {
        double[] source = ((DoubleBlock) from).values;
        for (int i = 0; i < count; i++) {
            values[i] = source[rows[i]];
        }
    }

    @Override
    void copyValue(int row, Block from, int fromRow) {
        values[row] = ((DoubleBlock) from).values[fromRow];
    }

    @Override
    public void read(int row, RowReader cell) {
        values[row] = cell.asDouble();
    }

    @Override
    void writeValue(int row, RowWriter out) {
        out.putDouble(values[row]);
    }

    @Override
    void writeValueKey(int row, KeyWriter out) {
        out.putDouble(values[row]);
    }
}
