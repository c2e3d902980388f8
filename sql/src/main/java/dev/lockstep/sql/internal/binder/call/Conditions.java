package dev.lockstep.sql.internal.binder.call;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.binder.value.CollationDerivation;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Spells out SQL's worded operators in comparisons, AND, OR, NOT and tests for null. */
public final class Conditions {
    private Conditions() {}

    public static Expression of(Term.Test test, List<BoundValue> operands, Location location) {
        BoundValue first = operands.get(0);
        String name = test.name().replace('_', ' ');
        return switch (test) {
            case AND -> new Expression.And(booleans(operands, name));
            case OR -> new Expression.Or(booleans(operands, name));
            case NOT -> Expressions.not(Coercion.toBoolean(first, name));
            case IS_NULL -> new Expression.IsNull(first.expression());
            case IS_TRUE -> orElse(Coercion.toBoolean(first, name), Expressions.FALSE);
            case IS_FALSE -> orElse(Expressions.not(Coercion.toBoolean(first, name)), Expressions.FALSE);
            case IS_UNKNOWN -> new Expression.IsNull(Coercion.toBoolean(first, name));
            case IS_DISTINCT_FROM -> distinct(first, operands.get(1), location);
            case BETWEEN -> between(first, operands.get(1), operands.get(2), location);
            case BETWEEN_SYMMETRIC ->
                new Expression.Or(List.of(
                        between(first, operands.get(1), operands.get(2), location),
                        between(first, operands.get(2), operands.get(1), location)));
            case IN -> in(first, operands.subList(1, operands.size()), location);
            case LIKE -> like(operands, location);
        };
    }

    private static List<Expression> booleans(List<BoundValue> operands, String construct) {
        return operands.stream()
                .map(operand -> Coercion.toBoolean(operand, construct))
                .toList();
    }

    private static Expression orElse(Expression condition, Expression ifNull) {
        return new Expression.Coalesce(List.of(condition, ifNull), Type.BOOLEAN);
    }

    private static Expression distinct(BoundValue left, BoundValue right, Location location) {
        if (isNull(left) || isNull(right)) {
            // Even a type without comparisons can be told from NULL.
            return Expressions.not(new Expression.IsNull((isNull(left) ? right : left).expression()));
        }
        List<Expression> sides =
                OperatorResolution.binary("=", left, right, location).operands();
        return Expressions.not(new Expression.Same(sides.get(0), sides.get(1)));
    }

    private static boolean isNull(BoundValue value) {
        return value.untyped() && value.expression() instanceof Expression.Literal literal && literal.value() == null;
    }

    private static Expression between(BoundValue value, BoundValue low, BoundValue high, Location location) {
        return new Expression.And(List.of(
                OperatorResolution.binary(">=", value, low, location),
                OperatorResolution.binary("<=", value, high, location)));
    }

    /** Two or more constants first take one type with the value, so a real is IN (0.1, 0.2) though it is not = 0.1. */
    private static Expression in(BoundValue value, List<BoundValue> items, Location location) {
        List<BoundValue> pooled = Stream.concat(Stream.of(value), items.stream().filter(Conditions::isConstant))
                .toList();
        Optional<Kind> common =
                pooled.size() > 2 ? Coercion.commonKind(pooled).filter(Kind::isWholeType) : Optional.empty();
        List<Expression> equalities = new ArrayList<>();
        for (BoundValue item : items) {
            BoundValue converted =
                    common.isPresent() && isConstant(item) ? item.as(Coercion.toKind(item, common.get())) : item;
            equalities.add(OperatorResolution.binary("=", value, converted, location));
        }
        return equalities.size() == 1 ? equalities.get(0) : new Expression.Or(equalities);
    }

    private static boolean isConstant(BoundValue item) {
        return Expressions.columns(item.expression()).isEmpty();
    }

    private static Expression like(List<BoundValue> operands, Location location) {
        BoundValue pattern = operands.size() == 2
                ? operands.get(1)
                : BoundValue.typed(
                        FunctionResolution.call("like_escape", operands.subList(1, 3), location),
                        location,
                        CollationDerivation.of(operands.subList(1, 3)));
        return OperatorResolution.binary("~~", operands.get(0), pattern, location);
    }
}
