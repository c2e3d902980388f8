package dev.lockstep.operators.internal.stream;

import dev.lockstep.expressions.internal.Evaluator;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.block.LongBlock;
import dev.lockstep.expressions.internal.kernel.Kernels;
import dev.lockstep.plan.internal.PlanNode;
import java.util.Arrays;
import java.util.List;

/** Decides which rows pass a condition. A row that one conjunct rejects raises no error in another. */
public final class RowFilter {
    private final List<Expression> conjuncts;
    private final PlanNode input;
    private final WeightedErrors faults;

    /** {@code input} names the columns, for errors. */
    public RowFilter(Expression condition, PlanNode input, WeightedErrors faults) {
        this.conjuncts = Expressions.conjuncts(condition);
        this.input = input;
        this.faults = faults;
    }

    /** Writes the indexes of the rows that pass, and gives their count. */
    public int select(Batch batch, int[] selected) {
        Evaluator evaluator = new Evaluator(batch);
        Block[] results = new Block[conjuncts.size()];
        long[] passes = new long[batch.size()];
        Arrays.fill(passes, 1);
        for (int i = 0; i < results.length; i++) {
            results[i] = evaluator.evaluate(conjuncts.get(i));
            long[] truths = ((LongBlock) results[i]).values();
            for (int row = 0; row < passes.length; row++) {
                passes[row] &= results[i].isNull(row) ? (results[i].error(row) == null ? 0 : 1) : truths[row];
            }
        }
        for (int i = 0; i < results.length; i++) {
            if (results[i].hasErrors()) {
                faults.collect(batch, results[i], conjuncts.get(i).text(input.labels()), passes);
            }
        }
        return Kernels.FASTEST.select(passes, passes.length, selected);
    }
}
