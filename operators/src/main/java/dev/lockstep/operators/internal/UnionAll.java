package dev.lockstep.operators.internal;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.plan.internal.PlanNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes on the changes of all inputs, merged by version. Stateless. */
final class UnionAll implements Operator {
    private final List<RowCursor> inputs;
    private final BatchBuilder output;

    UnionAll(PlanNode.UnionAll plan, List<Operator> inputs) {
        this.inputs = inputs.stream().map(RowCursor::new).toList();
        this.output = new BatchBuilder(plan.types());
    }

    @Override
    public @Nullable Batch next() {
        RowCursor input;
        while (!output.isFull() && (input = RowCursor.earliest(inputs)) != null) {
            output.add(input.encode(), input.version(), input.weight());
            input.advance();
        }
        return output.take();
    }
}
