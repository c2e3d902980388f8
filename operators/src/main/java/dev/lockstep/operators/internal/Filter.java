package dev.lockstep.operators.internal;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowFilter;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.PlanNode;
import org.jspecify.annotations.Nullable;

/** Passes on the changed rows for which the condition is true, with their weights. Stateless. */
final class Filter implements Operator {
    private final Operator input;
    private final RowFilter condition;

    Filter(PlanNode.Filter plan, Operator input, WeightedErrors faults) {
        this.input = input;
        this.condition = new RowFilter(plan.condition(), plan, faults);
    }

    @Override
    public @Nullable Batch next() {
        for (Batch batch = input.next(); batch != null; batch = input.next()) {
            int[] selected = new int[batch.size()];
            int count = condition.select(batch, selected);
            if (count > 0) {
                return batch.select(selected, count);
            }
        }
        return null;
    }
}
