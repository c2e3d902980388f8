package dev.lockstep.sql.internal.rewrite;

import dev.lockstep.expressions.internal.Evaluator;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import java.util.List;

/** Computes what reads no column. A constant that fails is left in place, to fail only if a row reaches it. */
public final class FoldConstants {
    private FoldConstants() {}

    static PlanNode apply(PlanNode written) {
        PlanNode plan = written.mapInputs(FoldConstants::apply);
        if (plan instanceof PlanNode.Project project) {
            return new PlanNode.Project(
                    project.input(),
                    project.expressions().stream().map(FoldConstants::fold).toList());
        } else if (plan instanceof PlanNode.Filter filter) {
            return Plans.filter(filter.input(), Expressions.conjuncts(fold(filter.condition())));
        } else if (plan instanceof PlanNode.Join join && join.condition().isPresent()) {
            List<Expression> on = Expressions.conjuncts(fold(join.condition().get()));
            return Plans.keylessJoin(join.kind(), join.left(), join.right(), on);
        }
        return plan;
    }

    public static Expression fold(Expression written) {
        if (written.operands().isEmpty()) {
            return written;
        }
        Expression expression = Expressions.mapOperands(written, FoldConstants::fold);
        if (Expressions.isConstant(expression)) {
            try {
                return Evaluator.constant(expression);
            } catch (LockstepException e) {
                return expression;
            }
        } else if (expression instanceof Expression.And) {
            return connective(expression, Expressions.FALSE, Expressions.TRUE);
        } else if (expression instanceof Expression.Or) {
            return factored(connective(expression, Expressions.TRUE, Expressions.FALSE));
        }
        return expression instanceof Expression.Cast cast && onlyDropsModifiers(cast) ? cast.operand() : expression;
    }

    private static Expression connective(Expression expression, Expression decisive, Expression neutral) {
        if (expression.operands().contains(decisive)) {
            return decisive;
        }
        List<Expression> rest = expression.operands().stream()
                .filter(operand -> !operand.equals(neutral))
                .toList();
        return rest.size() == 1 ? rest.get(0) : expression.withOperands(rest);
    }

    /** Takes what all branches of an OR share out of it, where it can be a join's key or move down. */
    private static Expression factored(Expression condition) {
        if (!(condition instanceof Expression.Or)) {
            return condition;
        }
        List<List<Expression>> branches = Lists.map(condition.operands(), Expressions::conjuncts);
        List<Expression> common = branches.get(0).stream()
                .filter(conjunct ->
                        !conjunct.canFail() && branches.stream().allMatch(branch -> branch.contains(conjunct)))
                .toList();
        if (common.isEmpty()) {
            return condition;
        }
        Expression rest = new Expression.Or(Lists.map(
                branches,
                branch -> Expressions.allOf(branch.stream()
                                .filter(conjunct -> !common.contains(conjunct))
                                .toList())
                        .orElse(Expressions.TRUE)));
        return new Expression.And(Lists.plus(common, connective(rest, Expressions.TRUE, Expressions.FALSE)));
    }

    private static boolean onlyDropsModifiers(Expression.Cast cast) {
        return cast.operand().type().plain().equals(cast.type());
    }
}
