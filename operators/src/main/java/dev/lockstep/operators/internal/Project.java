package dev.lockstep.operators.internal;

import dev.lockstep.expressions.internal.Evaluator;
import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.kernel.Kernels;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.PlanNode;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Computes new columns for each changed row, and keeps its weight. Stateless. */
final class Project implements Operator {
    private final PlanNode.Project plan;
    private final Operator input;
    private final WeightedErrors faults;

    Project(PlanNode.Project plan, Operator input, WeightedErrors faults) {
        this.plan = plan;
        this.input = input;
        this.faults = faults;
    }

    @Override
    public @Nullable Batch next() {
        for (Batch batch = input.next(); batch != null; batch = input.next()) {
            Evaluator evaluator = new Evaluator(batch);
            Block[] columns = new Block[plan.expressions().size()];
            Arrays.setAll(columns, i -> evaluator.evaluate(plan.expressions().get(i)));
            Batch computed = batch.withColumns(columns);
            Batch sound =
                    Arrays.stream(columns).anyMatch(Block::hasErrors) ? withoutFailedRows(batch, computed) : computed;
            if (sound.size() > 0) {
                return sound;
            }
        }
        return null;
    }

    private Batch withoutFailedRows(Batch batch, Batch computed) {
        long[] sound = new long[computed.size()];
        Arrays.fill(sound, 1);
        List<String> labels = plan.input().labels();
        for (int i = 0; i < plan.expressions().size(); i++) {
            faults.collect(batch, computed.column(i), plan.expressions().get(i).text(labels), sound);
        }
        int[] selected = new int[sound.length];
        return computed.select(selected, Kernels.FASTEST.select(sound, sound.length, selected));
    }
}
