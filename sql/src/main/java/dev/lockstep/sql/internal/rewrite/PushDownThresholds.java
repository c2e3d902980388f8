package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Moves a comparison with the clock or the like beneath the joins that it follows, which then keep only the rows that pass. */
final class PushDownThresholds {
    private final PassThrough.Threshold threshold;

    private PushDownThresholds(PassThrough.Threshold threshold) {
        this.threshold = threshold;
    }

    static PlanNode apply(PlanNode written) {
        PlanNode plan = written.mapInputs(PushDownThresholds::apply);
        if (!(plan instanceof PassThrough.Threshold threshold)
                || threshold.bound().canFail()) {
            return plan;
        }
        Expression value = Expressions.references(plan.types()).get(threshold.column());
        return new PushDownThresholds(threshold)
                .beneathJoin(threshold.input(), value)
                .orElse(plan);
    }

    /** The rows of a plan whose value passes, if that can be decided beneath one of its joins. */
    private Optional<PlanNode> beneathJoin(PlanNode plan, Expression value) {
        if (plan instanceof PlanNode.Join join) {
            int leftWidth = join.left().width();
            if (!join.kind().keepsRight() && Expressions.readsOnly(value, 0, leftWidth)) {
                return Optional.of(join.withInputs(List.of(passing(join.left(), value), join.right())));
            }
            return !join.kind().keepsLeft() && Expressions.readsOnly(value, leftWidth, Integer.MAX_VALUE)
                    ? Optional.of(join.withInputs(
                            List.of(join.left(), passing(join.right(), Expressions.shift(value, -leftWidth)))))
                    : Optional.empty();
        }
        Optional<Expression> below = plan instanceof PlanNode.Project project
                ? Plans.inline(List.of(value), project.expressions()).map(inlined -> inlined.get(0))
                : Optional.of(value).filter(unused -> plan instanceof PlanNode.Filter);
        return below.filter(expression -> !expression.canFail())
                .flatMap(expression -> beneathJoin(plan.inputs().get(0), expression))
                .map(input -> plan.withInputs(List.of(input)));
    }

    private PlanNode passing(PlanNode plan, Expression value) {
        return beneathJoin(plan, value).orElseGet(() -> {
            List<Expression> columns = Expressions.references(plan.types());
            List<Expression> withValue = new ArrayList<>(columns);
            int column = Lists.indexIn(withValue, value);
            return new PlanNode.Project(
                    threshold.over(new PlanNode.Project(plan, withValue), unused -> column), columns);
        });
    }
}
