package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Layout;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A DISTINCT call: shows another accumulator each value once, from its first copy until its last is gone. */
final class DistinctValues implements Accumulator {
    private final Accumulator inner;
    private final ValueSet values;

    DistinctValues(Accumulator inner, ValueSet values) {
        this.inner = inner;
        this.values = values;
    }

    @Override
    public void add(Block block, int row, long weight) {
        ValueSet.Step step = values.add(block, row, weight);
        if (!Arrays.equals(step.before(), step.after())) {
            pass(step.before(), block.layout(), -1);
            pass(step.after(), block.layout(), 1);
        }
    }

    private void pass(byte @Nullable [] cell, Layout layout, long weight) {
        if (cell != null) {
            RowReader reader = new RowReader().wrap(cell);
            reader.next();
            Block value = Block.of(layout, 1);
            value.read(0, reader);
            inner.add(value, 0, weight);
        }
    }

    @Override
    public void writeResult(RowWriter out) {
        inner.writeResult(out);
    }

    @Override
    public void save(ByteSink out) {
        inner.save(out);
    }

    @Override
    public void load(ByteSource in) {
        inner.load(in);
    }
}
