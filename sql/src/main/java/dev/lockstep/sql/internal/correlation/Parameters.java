package dev.lockstep.sql.internal.correlation;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.plan.internal.PlanNode;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Finds and replaces the parameters in plans. */
public final class Parameters {
    private Parameters() {}

    public static Set<Expression> in(PlanNode plan) {
        Set<Expression> found = new HashSet<>();
        forEachExpression(plan, expression -> collect(expression, found));
        return found;
    }

    private static void collect(Expression expression, Set<Expression> found) {
        if (expression instanceof Expression.Parameter) {
            found.add(expression);
        }
        expression.operands().forEach(operand -> collect(operand, found));
    }

    static Expression replace(Expression expression, Map<Expression.Parameter, Expression> arguments) {
        return expression instanceof Expression.Parameter parameter
                ? arguments.getOrDefault(parameter, parameter)
                : Expressions.mapOperands(expression, operand -> replace(operand, arguments));
    }

    static void forEachExpression(PlanNode plan, Consumer<Expression> action) {
        plan.inputs().forEach(input -> forEachExpression(input, action));
        expressionsOf(plan).forEach(action);
    }

    /** Those of one operator that can hold a parameter. */
    public static List<Expression> expressionsOf(PlanNode plan) {
        if (plan instanceof PlanNode.Project project) {
            return project.expressions();
        } else if (plan instanceof PlanNode.Filter filter) {
            return List.of(filter.condition());
        }
        return plan instanceof PlanNode.Join join ? join.condition().stream().toList() : List.of();
    }
}
