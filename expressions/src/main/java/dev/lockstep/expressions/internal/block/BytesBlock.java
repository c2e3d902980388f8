package dev.lockstep.expressions.internal.block;

import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Layout;
import java.util.Arrays;

/** Values of any layout that holds bytes. Blocks share the arrays, so nobody may change one. */
public final class BytesBlock extends Block {
    private final Layout layout;
    private final byte[][] values;

    BytesBlock(Layout layout, int capacity) {
        super(capacity);
        this.layout = layout;
        values = new byte[capacity][];
    }

    @Override
    public byte[] get(int row) {
        return values[row];
    }

    @Override
    public void set(int row, Object value) {
        values[row] = (byte[]) value;
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    void repeatFirstValue() {
        Arrays.fill(values, values[0]);
    }

    @Override
    void pickValues(Block from, int[] rows, int count) {
        byte[][] source = ((BytesBlock) from).values;
        for (int i = 0; i < count; i++) {
            values[i] = source[rows[i]];
        }
    }

    @Override
    void copyValue(int row, Block from, int fromRow) {
        values[row] = ((BytesBlock) from).values[fromRow];
    }

    @Override
    public void read(int row, RowReader cell) {
        values[row] = cell.asBytes();
    }

    @Override
    void writeValue(int row, RowWriter out) {
        out.putBytes(values[row]);
    }

    @Override
    void writeValueKey(int row, KeyWriter out) {
        out.putValue(layout, values[row]);
    }
}
