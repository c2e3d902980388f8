package dev.lockstep.sql.internal.correlation;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import java.util.List;
import java.util.function.Supplier;

/**
 * Carries each row's round through the step of a recursion. A step reads its recursion once. Any later mention of it is the
 * domain of a subquery, whose answers are the same in every round.
 */
public final class RoundNumbers extends ColumnPropagation {
    private final Supplier<LockstepException> refusal;

    private RoundNumbers(Supplier<LockstepException> refusal) {
        super(List.of(Type.BIGINT));
        this.refusal = refusal;
    }

    /** The rows so far, as a step reads them before it has its round numbers. */
    public static PlanNode feedback(List<Type> types, List<String> names) {
        return Apply.pick(
                new PlanNode.Feedback(Lists.concat(List.of(Type.BIGINT), types), Lists.concat(List.of("round"), names)),
                Lists.range(1, types.size() + 1));
    }

    /**
     * The step's rows, each with its round as a first column. The step is refused if one of its rows could derive from
     * several rows of the recursion, or from none.
     */
    public static PlanNode addTo(PlanNode step, Supplier<LockstepException> refusal) {
        int width = step.width();
        return Apply.pick(new RoundNumbers(refusal).carry(step), Lists.concat(List.of(width), Lists.range(0, width)));
    }

    @Override
    PlanNode carry(PlanNode plan) {
        if (!PlanNode.Feedback.isReadBy(plan)
                || (plan instanceof PlanNode.Aggregate aggregate
                        && aggregate.groupBy().isEmpty())) {
            throw refusal.get();
        } else if (plan instanceof PlanNode.Feedback) {
            return Apply.pick(plan, Lists.plus(Lists.range(0, plan.width()), 0));
        } else if (plan instanceof PlanNode.Join join) {
            boolean left = PlanNode.Feedback.isReadBy(join.left());
            if (left ? join.kind().keepsRight() : join.kind().keepsLeft()) {
                throw refusal.get();
            }
            return carryThroughSide(join, left);
        }
        return carryThrough(plan);
    }

    @Override
    Expression restate(Expression expression, int offset) {
        return expression;
    }
}
