package dev.lockstep.sql.internal.binder.call;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Spells out the comparison of two rows, as in {@code (a, b) < (1, 2)}, field by field. */
public final class RowComparisons {
    private RowComparisons() {}

    public static Expression of(String symbol, List<BoundValue> left, List<BoundValue> right, Location location) {
        requireSameLength(left, right, location);
        BiFunction<String, Integer, Expression> field = (operator, i) -> Coercion.toBoolean(
                BoundValue.typed(OperatorResolution.binary(operator, left.get(i), right.get(i), location), location),
                "a comparison");
        int last = left.size() - 1;
        if (last > 0 && Comparison.of(symbol).isEmpty()) {
            throw location.unsupported("the operator " + symbol + " between rows");
        } else if (last > 0 && (symbol.equals("=") || symbol.equals("<>"))) {
            List<Expression> fields = Lists.map(Lists.range(0, left.size()), i -> field.apply(symbol, i));
            return symbol.equals("=") ? new Expression.And(fields) : new Expression.Or(fields);
        }
        // The first pair that is not equal decides, also by being null.
        List<Expression> choices = new ArrayList<>();
        for (int i = 0; i < last; i++) {
            choices.add(Expressions.not(new Expression.Same(field.apply("=", i), Expressions.TRUE)));
            choices.add(field.apply(symbol, i));
        }
        return last == 0
                ? field.apply(symbol, 0)
                : new Expression.Case(Lists.plus(choices, field.apply(symbol, last)), Type.BOOLEAN);
    }

    /** IN and IS DISTINCT FROM. */
    public static Expression of(Term.Test test, List<List<BoundValue>> rows, Location location) {
        List<BoundValue> first = rows.get(0);
        if (test == Term.Test.IN) {
            return new Expression.Or(Lists.map(rows.subList(1, rows.size()), row -> of("=", first, row, location)));
        }
        requireSameLength(first, rows.get(1), location);
        return new Expression.Or(Lists.map(
                Lists.range(0, first.size()),
                i -> Conditions.of(test, List.of(first.get(i), rows.get(1).get(i)), location)));
    }

    private static void requireSameLength(List<BoundValue> left, List<BoundValue> right, Location location) {
        if (left.size() != right.size()) {
            throw location.invalid("rows that are compared must have the same number of fields");
        }
    }
}
