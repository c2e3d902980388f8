package dev.lockstep.sql.internal.binder.planning;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.sql.internal.correlation.Parameters;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The values that one subquery takes from the query directly around it. */
public final class Correlation {
    private final Placeholders placeholders;
    private final Map<Expression, Expression.Parameter> parameters = new LinkedHashMap<>();

    public Correlation(Placeholders placeholders) {
        this.placeholders = placeholders;
    }

    /** What the subquery calls a value of the outer row. */
    public Expression parameterFor(Expression outerValue) {
        return Expressions.isConstant(outerValue)
                ? outerValue
                : parameters.computeIfAbsent(outerValue, value -> placeholders.newParameter(value.type()));
    }

    public boolean owns(Expression parameter) {
        return parameters.containsValue(parameter);
    }

    /** The outer values of those parameters that a plan reads. */
    public Map<Expression.Parameter, Expression> argumentsOf(PlanNode subquery) {
        Set<Expression> used = parameters.isEmpty() ? Set.of() : Parameters.in(subquery);
        Map<Expression.Parameter, Expression> arguments = new LinkedHashMap<>();
        parameters.forEach((value, parameter) -> {
            if (used.contains(parameter)) {
                arguments.put(parameter, value);
            }
        });
        return arguments;
    }
}
