package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;

/** COUNT: the sum of the weights. */
final class Count implements FlatAccumulator {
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

    @Override
    public int words() {
        return 1;
    }

    @Override
    public boolean addFlat(long[] words, int at, Block values, int row, long weight) {
        words[at] = Math.addExact(words[at], weight);
        return true;
    }

    @Override
    public void unpack(long[] words, int at) {
        count = words[at];
    }

    @Override
    public boolean pack(long[] words, int at) {
        words[at] = count;
        return true;
    }
}
