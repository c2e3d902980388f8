package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.plan.internal.PlanNode;
import java.util.ArrayList;
import java.util.List;

/**
 * Moves a subquery's select list above the joins and filters that read it, as PostgreSQL does. Its expressions then
 * see only the rows that survive, and the tables inside it join freely with those outside.
 */
final class PullUpProjections {
    private PullUpProjections() {}

    static PlanNode apply(PlanNode written) {
        PlanNode plan = written.mapInputs(PullUpProjections::apply);
        if (plan instanceof PlanNode.Project project) {
            return MergeProjections.merge(project);
        } else if (plan instanceof PlanNode.Filter filter && filter.input() instanceof PlanNode.Project project) {
            return Plans.inline(List.of(filter.condition()), project.expressions())
                    .<PlanNode>map(condition ->
                            new PlanNode.Project(Plans.filter(project.input(), condition), project.expressions()))
                    .orElse(plan);
        }
        return plan instanceof PlanNode.Join join ? aboveJoin(join) : plan;
    }

    private static PlanNode aboveJoin(PlanNode.Join join) {
        PlanNode.Project left = liftable(join.left(), join.kind().keepsRight());
        PlanNode.Project right = liftable(join.right(), join.kind().keepsLeft());
        int leftWidth = left.input().width();
        List<Expression> columns = new ArrayList<>(left.expressions());
        right.expressions().forEach(expression -> columns.add(Expressions.shift(expression, leftWidth)));
        return Plans.inline(Plans.conjuncts(join), columns)
                .<PlanNode>map(on ->
                        new PlanNode.Project(Plans.keylessJoin(join.kind(), left.input(), right.input(), on), columns))
                .orElse(join);
    }

    /** A side as a projection that may rise. If the join pads the side, each expression must turn null with it. */
    private static PlanNode.Project liftable(PlanNode side, boolean padded) {
        return side instanceof PlanNode.Project project
                        && (!padded || project.expressions().stream().allMatch(PullUpProjections::propagatesNull))
                ? project
                : new PlanNode.Project(side, Expressions.references(side.types()));
    }

    /** A call with a null operand still raises the error of another, so all that can fail must be null too. */
    private static boolean propagatesNull(Expression expression) {
        if (!Expressions.isStrict(expression)) {
            return expression instanceof Expression.ColumnRef;
        }
        List<Expression> operands = expression.operands();
        return operands.stream().anyMatch(PullUpProjections::propagatesNull)
                && operands.stream().allMatch(operand -> !operand.canFail() || propagatesNull(operand));
    }
}
