package dev.lockstep.core.internal.query;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.transaction.internal.kv.KeyRange;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a condition says of one column, in the bytes that a key has for it.
 *
 * @param to the first that is too great, if there is one
 * @param isExact whether {@code from} is the only value
 */
@SuppressWarnings("ArrayRecordComponent") // The arrays are never modified, and conditions are not compared.
record KeyCondition(byte[] from, byte @Nullable [] to, boolean isExact) {
    private static final byte[] LEAST = {};

    static Optional<KeyCondition> on(int column, Expression condition) {
        List<Expression> sides = condition.operands();
        if (condition instanceof Expression.IsNull && reads(sides.get(0), column)) {
            return of(Comparison.EQUAL, Expression.Literal.of(null, sides.get(0).type()));
        }
        return (condition instanceof Expression.Same
                        ? Optional.of(Comparison.EQUAL)
                        : Expressions.comparisonOf(condition))
                .flatMap(comparison -> {
                    if (reads(sides.get(0), column) && sides.get(1) instanceof Expression.Literal value) {
                        return of(comparison, value);
                    }
                    return reads(sides.get(1), column) && sides.get(0) instanceof Expression.Literal value
                            ? of(comparison.mirrored(), value)
                            : Optional.empty();
                });
    }

    /** All integers have the same bytes in a key, however wide their type. */
    private static boolean reads(Expression value, int column) {
        if (value instanceof Expression.Cast cast) {
            return cast.type().kind().isInteger()
                    && cast.operand().type().kind().isInteger()
                    && !cast.canFail()
                    && reads(cast.operand(), column);
        }
        return value instanceof Expression.ColumnRef reference && reference.index() == column;
    }

    private static Optional<KeyCondition> of(Comparison comparison, Expression.Literal literal) {
        KeyWriter writer = new KeyWriter();
        Object value = literal.value();
        if (value == null) {
            writer.putNull();
        } else {
            writer.putValue(literal.type().layout(), value);
        }
        byte[] at = writer.finish();
        byte[] past = requireNonNull(KeyRange.pastPrefix(at));
        return switch (comparison) {
            case EQUAL -> Optional.of(new KeyCondition(at, past, true));
            case LESS -> Optional.of(new KeyCondition(LEAST, at, false));
            case LESS_OR_EQUAL -> Optional.of(new KeyCondition(LEAST, past, false));
            case GREATER -> Optional.of(new KeyCondition(past, null, false));
            case GREATER_OR_EQUAL -> Optional.of(new KeyCondition(at, null, false));
            case NOT_EQUAL -> Optional.empty();
        };
    }

    static boolean isNeverTrue(Expression condition) {
        return condition instanceof Expression.Literal && !condition.equals(Expressions.TRUE);
    }

    /** Conditions of which one is true wherever this one is, or none if it is no such choice. */
    static List<Expression> alternatives(Expression condition) {
        List<Expression> operands = condition.operands();
        if (condition instanceof Expression.Or) {
            return operands;
        } else if (condition instanceof Expression.Case) {
            return ofRowComparison(operands);
        } else if (condition instanceof Expression.Call call
                && call.function().name().equals("= ANY")
                && operands.get(1) instanceof Expression.Literal array
                && array.value() instanceof byte[] elements) {
            Type type = array.type().element();
            return ArrayValues.elements(elements).stream()
                    .map(element -> Functions.call("=", operands.get(0), Expression.Literal.of(element, type)))
                    .toList();
        }
        return List.of();
    }

    /** {@code (a, b) > (1, 2)} is bound as {@code CASE WHEN a = 1 IS NOT TRUE THEN a > 1 ELSE b > 2 END}. */
    private static List<Expression> ofRowComparison(List<Expression> operands) {
        if (operands.size() < 3
                || !(Expressions.not(operands.get(0)) instanceof Expression.Same test)
                || !test.right().equals(Expressions.TRUE)) {
            return List.of();
        }
        List<Expression> rest = operands.subList(2, operands.size());
        Expression later = rest.size() == 1 ? rest.get(0) : new Expression.Case(rest, Type.BOOLEAN);
        return List.of(operands.get(1), new Expression.And(List.of(test.left(), later)));
    }
}
