package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.plan.internal.PlanNode;
import java.util.List;
import java.util.function.UnaryOperator;

/** Runs the rewrite steps on a plan, in order. */
public final class Rewrites {
    private static final List<UnaryOperator<PlanNode>> STEPS = List.of(
            PushDownThresholds::apply,
            PullUpProjections::apply,
            FoldConstants::apply,
            PushDownFilters::apply,
            // A filter that has entered a union may have met a constant there.
            FoldConstants::apply,
            OrderJoins::apply,
            KeyOuterJoins::apply,
            PruneColumns::apply,
            MergeProjections::apply,
            ShareSubplans::apply);

    private Rewrites() {}

    /** Takes a plan whose joins have no keys yet, and whose inner joins have no conditions. */
    public static PlanNode apply(PlanNode written) {
        PlanNode plan = written;
        for (UnaryOperator<PlanNode> step : STEPS) {
            plan = step.apply(plan);
        }
        return plan;
    }
}
