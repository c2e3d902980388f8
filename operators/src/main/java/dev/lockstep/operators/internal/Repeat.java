package dev.lockstep.operators.internal;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.plan.internal.PassThrough;
import org.jspecify.annotations.Nullable;

/** Multiplies each changed row's weight by one of its columns. Stateless. */
final class Repeat implements Operator {
    private final RowCursor input;
    private final int times;
    private final BatchBuilder output;

    Repeat(PassThrough.Repeat plan, Operator input) {
        this.input = new RowCursor(input);
        this.times = plan.times();
        this.output = new BatchBuilder(plan.types());
    }

    @Override
    public @Nullable Batch next() {
        for (; !output.isFull() && input.hasRow(); input.advance()) {
            long factor = (Long) input.batch().column(times).get(input.row());
            output.add(input.encode(), input.version(), Math.multiplyExact(factor, input.weight()));
        }
        return output.take();
    }
}
