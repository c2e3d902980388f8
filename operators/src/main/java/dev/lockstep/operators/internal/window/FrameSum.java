package dev.lockstep.operators.internal.window;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.operators.internal.aggregate.Accumulator;
import dev.lockstep.plan.internal.AggregateCall;

/** An aggregate that can take a value back by arithmetic. */
record FrameSum(AggregateCall call, Accumulator accumulator) implements FrameTotal {
    @Override
    public void add(WindowRow row) {
        accumulator.add(argument(row), 0, 1);
    }

    @Override
    public void remove(WindowRow row) {
        accumulator.add(argument(row), 0, -1);
    }

    private Block argument(WindowRow row) {
        return call.arguments().isEmpty()
                ? Accumulator.ANY_ROW
                : row.columns().column(call.arguments().get(0));
    }

    @Override
    public void writeResult(RowWriter out) {
        accumulator.writeResult(out);
    }

    @Override
    public void save(ByteSink out) {
        accumulator.save(out);
    }

    @Override
    public void load(ByteSource in) {
        accumulator.load(in);
    }
}
