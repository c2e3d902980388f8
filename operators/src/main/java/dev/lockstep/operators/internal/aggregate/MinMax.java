package dev.lockstep.operators.internal.aggregate;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * MIN and MAX. It caches the current extreme, and seeks the next one in the sorted values only when that is deleted.
 */
final class MinMax implements Accumulator {
    private final boolean least;
    private final ValueSet values;
    /** No live value lies beyond this key. It is null if there is none at all. */
    private byte @Nullable [] bound;
    /** The value at the bound, or null if that is gone. */
    private byte @Nullable [] cell;

    MinMax(boolean least, ValueSet values) {
        this.least = least;
        this.values = values;
    }

    @Override
    public void add(Block block, int row, long weight) {
        ValueSet.Step step = values.add(block, row, weight);
        if (bound == null || Arrays.compareUnsigned(least ? step.key() : bound, least ? bound : step.key()) <= 0) {
            moveTo(step);
        }
    }

    private void moveTo(ValueSet.@Nullable Step step) {
        bound = step == null ? null : step.key();
        cell = step == null ? null : step.after();
    }

    private void settle() {
        if (bound != null && cell == null) {
            moveTo(values.nearest(bound, least));
        }
    }

    @Override
    public void writeResult(RowWriter out) {
        settle();
        if (cell == null) {
            out.putNull();
        } else {
            out.putCells(cell, 0, cell.length);
        }
    }

    @Override
    public void save(ByteSink out) {
        settle();
        out.putByte(bound == null ? 0 : 1);
        if (bound != null) {
            out.putBytes(bound).putBytes(requireNonNull(cell));
        }
    }

    @Override
    public void load(ByteSource in) {
        if (in.getByte() == 1) {
            bound = in.getBytes();
            cell = in.getBytes();
        }
    }
}
