package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.expression.Functions;
import dev.lockstep.operators.internal.expression.Overload;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Chooses an operator's overload and converts its operands. PostgreSQL has operators for mixed integers, mixed floats
 * and dates against timestamps; each of those equals the plain one after widening an operand.
 */
final class OperatorResolution {
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=");

    private OperatorResolution() {}

    static Expression unary(String symbol, Bound operand, Location location) {
        if (!symbol.equals("+") && !symbol.equals("-")) {
            throw location.unsupported("the prefix operator " + symbol);
        }
        if (symbol.equals("+") && operand.untyped()) {
            return Coercion.toKind(operand, Kind.DOUBLE);
        }
        if (!operand.kind().isNumber()) {
            throw mismatch(symbol + " " + operand.typeName(), location);
        }
        return symbol.equals("-")
                ? Functions.call(symbol, operand.expression())
                : Coercion.cast(operand, Type.of(operand.kind()), location);
    }

    static Expression binary(String symbol, Bound left, Bound right, Location location) {
        if (Functions.named(symbol).isEmpty()) {
            throw location.unsupported("the operator " + symbol);
        }
        Optional<Kind> shared = sharedKind(left, right);
        if (shared.isPresent() && (!shared.get().isWholeType() || shared.get() == Kind.JSON)) {
            Type type =
                    Coercion.commonType(symbol, List.of(left, right), location).plain();
            if (!COMPARISONS.contains(symbol) || !type.isOrdered()) {
                throw refusal(symbol, left, right, location);
            }
            return Functions.call(symbol, Coercion.toType(left, type), Coercion.toType(right, type));
        }
        if (COMPARISONS.contains(symbol) && shared.isPresent()) {
            return Functions.call(symbol, comparable(left, shared.get()), comparable(right, shared.get()));
        }
        Overload overload = shared.flatMap(kind -> find(symbol, List.of(kind, kind)::equals))
                .or(() -> symbol.equals("||") ? concatenation(left, right) : implicit(symbol, left, right))
                .orElseThrow(() -> refusal(symbol, left, right, location));
        List<Kind> kinds = overload.parameters();
        return new Expression.Call(
                overload, List.of(Coercion.toKind(left, kinds.get(0)), Coercion.toKind(right, kinds.get(1))));
    }

    /** The left operand as PostgreSQL's own {@code =} would take it, which is what NULLIF returns. */
    static Expression leftOfEquality(Bound left, Bound right) {
        Kind shared = sharedKind(left, right).orElseThrow();
        boolean mixedOperator = !left.untyped() && left.kind().layout() == shared.layout() && shared != Kind.TEXT;
        return mixedOperator ? left.expression() : Coercion.cast(left, Type.of(shared), left.location());
    }

    /** Like the common kind, but a real beside any other number makes both double precision. */
    private static Optional<Kind> sharedKind(Bound left, Bound right) {
        boolean mixed = !left.untyped() && !right.untyped() && left.kind() != right.kind();
        return Coercion.commonKind(List.of(left, right)).map(kind -> mixed && kind == Kind.REAL ? Kind.DOUBLE : kind);
    }

    private static Expression comparable(Bound operand, Kind kind) {
        return operand.kind() == Kind.DATE && kind != Kind.DATE
                ? Coercion.toKind(
                        Bound.typed(Functions.call("midnight", operand.expression()), operand.location()), kind)
                : Coercion.toKind(operand, kind);
    }

    /** Text takes any other value beside it as text. */
    private static Optional<Overload> concatenation(Bound left, Bound right) {
        return left.kind() == Kind.TEXT || right.kind() == Kind.TEXT
                ? find("||", List.of(Kind.TEXT, Kind.TEXT)::equals)
                : Optional.empty();
    }

    /** An untyped operand finds nothing here: PostgreSQL would weigh types that we lack, such as interval. */
    private static Optional<Overload> implicit(String symbol, Bound left, Bound right) {
        return find(
                symbol,
                kinds -> kinds.size() == 2
                        && Coercion.isImplicit(left.kind(), kinds.get(0))
                        && Coercion.isImplicit(right.kind(), kinds.get(1)));
    }

    private static Optional<Overload> find(String symbol, Predicate<List<Kind>> parameters) {
        return Functions.named(symbol).stream()
                .filter(overload -> parameters.test(overload.parameters()))
                .findFirst();
    }

    private static LockstepException refusal(String symbol, Bound left, Bound right, Location location) {
        String signature = left.typeName() + " " + symbol + " " + right.typeName();
        Kind shared = sharedKind(left, right).orElse(Kind.OTHER);
        boolean intervals = (shared == Kind.TIMESTAMP || shared == Kind.TIMESTAMPTZ)
                && (symbol.equals("-") || (symbol.equals("+") && (left.untyped() || right.untyped())));
        if (intervals) {
            return location.unsupported(signature + ", which needs type interval,");
        }
        return shared == Kind.BYTEA && symbol.equals("LIKE")
                ? location.unsupported("LIKE on bytea")
                : mismatch(signature, location);
    }

    private static LockstepException mismatch(String signature, Location location) {
        return location.error(ErrorCode.SQL_TYPE_MISMATCH, "no operator fits " + signature);
    }
}
