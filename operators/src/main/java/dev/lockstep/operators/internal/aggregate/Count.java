package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;

/** COUNT: the sum of the weights. */
final class Count implements Accumulator {
    private long count;

    @Override
    public void add(Block values, int row, long weight) {
        count = Math.addExact(count, weight);
    }

    @Override
    public void writeResult(RowWriter out) {
        out.putLong(count);
    }

    @Override
    public void save(ByteSink out) {
        out.putUnsigned(count);
    }

    @Override
    public void load(ByteSource in) {
        count = in.getUnsigned();
    }
}
