package dev.lockstep.sql.internal.correlation;

import dev.lockstep.expressions.internal.CollationKeys;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.rewrite.FoldConstants;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** The values that a subquery takes from the row around it. Each is a parameter, or a cast or a collation key of one. */
final class OuterValues {
    private final Map<Expression.Parameter, Expression> arguments;
    private final List<Expression> values = new ArrayList<>();
    private final IdentityHashMap<PlanNode, Boolean> readers = new IdentityHashMap<>();

    /** @param arguments what each parameter is in the outer row */
    OuterValues(Map<Expression.Parameter, Expression> arguments, PlanNode subquery) {
        this.arguments = arguments;
        Parameters.forEachExpression(subquery, expression -> {
            Expression unused = asColumns(expression, 0);
        });
    }

    boolean isEmpty() {
        return values.isEmpty();
    }

    /** The values, as expressions over the outer row. */
    List<Expression> inOuterRow() {
        return Lists.map(values, value -> Parameters.replace(value, arguments));
    }

    /** An expression that reads the values from the columns at an offset. */
    Expression asColumns(Expression expression, int offset) {
        return asColumns(expression, offset, false);
    }

    private Expression asColumns(Expression expression, int offset, boolean isOnlyCompared) {
        boolean isConverted = isOnlyCompared
                && (expression instanceof Expression.Cast
                        || CollationKeys.orderOf(expression).isPresent())
                && arguments.containsKey(expression.operands().get(0))
                && !expression.canFail();
        if (!isConverted && !(expression instanceof Expression.Parameter && arguments.containsKey(expression))) {
            boolean compares = expression instanceof Expression.Same
                    || Expressions.comparisonOf(expression).isPresent();
            return Expressions.mapOperands(expression, operand -> asColumns(operand, offset, compares));
        }
        int index = Lists.indexIn(values, expression);
        if (expression.type().hasVariants() && !isOnlyCompared) {
            // The subquery can tell 2.5 from 2.50, so it is computed for each.
            Lists.indexIn(values, new Expression.Cast(expression, Type.TEXT));
        }
        return new Expression.ColumnRef(offset + index, expression.type());
    }

    boolean areReadBy(PlanNode plan) {
        Boolean known = readers.get(plan);
        if (known == null) {
            known = Parameters.expressionsOf(plan).stream()
                    .anyMatch(expression -> Expressions.contains(expression, arguments::containsKey));
            for (PlanNode input : plan.inputs()) {
                known |= areReadBy(input);
            }
            readers.put(plan, known);
        }
        return known;
    }

    /** Whether the part of a plan that reads the values could raise an error. */
    boolean canMakeFail(PlanNode plan) {
        return areReadBy(plan)
                && (plan instanceof PlanNode.Recursive
                        || Parameters.expressionsOf(plan).stream()
                                .anyMatch(expression ->
                                        FoldConstants.fold(expression).canFail())
                        || (plan instanceof PlanNode.Aggregate aggregate
                                && aggregate.calls().stream()
                                        .anyMatch(call -> call.function().rejectsSomeValues()))
                        || plan.inputs().stream().anyMatch(this::canMakeFail));
    }
}
