package dev.lockstep.sql.internal.binder.call;

import dev.lockstep.expressions.internal.CollationKeys;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.binder.value.CollationDerivation;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Chooses an operator's overload and converts its operands. PostgreSQL has comparisons for mixed integers, mixed floats
 * and dates against timestamps; each of those equals the plain one after widening an operand.
 */
public final class OperatorResolution {
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=");

    private OperatorResolution() {}

    public static Expression unary(String symbol, BoundValue operand, Location location) {
        if (symbol.equals("+") && (operand.untyped() || operand.kind().isNumber())) {
            return Coercion.cast(
                    operand, operand.untyped() ? Type.DOUBLE : operand.type().plain(), location);
        }
        return choose(symbol, List.of(operand), symbol + " " + operand.typeName(), location);
    }

    public static Expression binary(String symbol, BoundValue left, BoundValue right, Location location) {
        if (!COMPARISONS.contains(symbol)) {
            return choose(
                    symbol, List.of(left, right), left.typeName() + " " + symbol + " " + right.typeName(), location);
        }
        List<Expression> sides = comparedSides(symbol, left, right, location);
        TextOrder order = orderOf(symbol, sides.get(0).type(), List.of(left, right), location);
        return Functions.call(symbol, CollationKeys.of(sides.get(0), order), CollationKeys.of(sides.get(1), order));
    }

    /** The operands of a comparison, converted to one type. */
    static List<Expression> comparedSides(String symbol, BoundValue left, BoundValue right, Location location) {
        Type type = comparedType(left, right)
                .orElseThrow(() -> mismatch(left.typeName() + " " + symbol + " " + right.typeName(), location));
        return List.of(comparable(left, type), comparable(right, type));
    }

    /** The text order in which a comparison takes its operands. */
    static TextOrder orderOf(String symbol, Type type, List<BoundValue> operands, Location location) {
        CollationDerivation collation = CollationDerivation.of(operands);
        return symbol.equals("=") || symbol.equals("<>")
                ? collation.equality(type, location)
                : collation.order(type, location);
    }

    private static Expression choose(String symbol, List<BoundValue> operands, String written, Location location) {
        if (Functions.named(symbol).isEmpty()) {
            throw location.unsupported("the operator " + symbol);
        }
        List<OverloadCandidate> best = OverloadChoice.ofOperator(symbol, operands);
        if (best.size() > 1) {
            throw location.error(ErrorCode.SQL_TYPE_MISMATCH, "several operators fit " + written + "; add a cast");
        }
        return best.stream()
                .findFirst()
                .orElseThrow(() -> mismatch(written, location))
                .call(operands, location);
    }

    /** The left operand as PostgreSQL's own {@code =} would take it, which is what NULLIF returns. */
    static Expression leftOfEquality(BoundValue left, BoundValue right) {
        Type type = comparedType(left, right).orElseThrow();
        boolean mixedOperator = !left.untyped()
                && left.type().layout() == type.layout()
                && (type.kind() != Kind.TEXT || left.type().equals(type));
        return mixedOperator ? left.expression() : Coercion.cast(left, type, left.location());
    }

    /** Like the common type, but a real beside another number makes both double, and a char makes a varchar char. */
    private static Optional<Type> comparedType(BoundValue left, BoundValue right) {
        boolean mixed = !left.untyped() && !right.untyped() && left.kind() != right.kind();
        Type text = left.kind() == Kind.TEXT ? left.type() : right.type();
        return Coercion.commonKind(List.of(left, right))
                .map(kind -> {
                    if (!kind.isWholeType()) {
                        return (left.untyped() ? right : left).type().plain();
                    } else if (mixed && kind == Kind.TEXT && text.precision() != Type.UNLIMITED) {
                        return Type.of(Kind.CHAR);
                    }
                    return mixed && kind == Kind.REAL ? Type.DOUBLE : Type.of(kind);
                })
                .filter(Type::isOrdered);
    }

    private static Expression comparable(BoundValue operand, Type type) {
        return operand.kind() == Kind.DATE && type.kind() != Kind.DATE
                ? Coercion.toType(
                        BoundValue.typed(Functions.call("MIDNIGHT", operand.expression()), operand.location()), type)
                : Coercion.toType(operand, type);
    }

    private static LockstepException mismatch(String written, Location location) {
        return location.error(ErrorCode.SQL_TYPE_MISMATCH, "no operator fits " + written);
    }
}
