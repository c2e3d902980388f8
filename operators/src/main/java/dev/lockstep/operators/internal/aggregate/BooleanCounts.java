package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.block.LongBlock;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;

/** BOOL_AND and BOOL_OR: how many values are true, and how many false. */
final class BooleanCounts implements Accumulator {
    private final boolean needsAll;
    private long trues;
    private long falses;

    BooleanCounts(boolean needsAll) {
        this.needsAll = needsAll;
    }

    @Override
    public void add(Block values, int row, long weight) {
        if (((LongBlock) values).values()[row] == 1) {
            trues = Math.addExact(trues, weight);
        } else {
            falses = Math.addExact(falses, weight);
        }
    }

    @Override
    public void writeResult(RowWriter out) {
        if (trues == 0 && falses == 0) {
            out.putNull();
        } else {
            out.putLong((needsAll ? falses == 0 : trues > 0) ? 1 : 0);
        }
    }

    @Override
    public void save(ByteSink out) {
        out.putUnsigned(trues).putUnsigned(falses);
    }

    @Override
    public void load(ByteSource in) {
        trues = in.getUnsigned();
        falses = in.getUnsigned();
    }
}
