package dev.lockstep.operators.internal.expression;

import dev.lockstep.format.internal.type.Kind;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.stream.Stream;

/** Arithmetic on the three integer types, which fails where PostgreSQL's does. */
final class IntegerFunctions {
    private IntegerFunctions() {}

    static List<Overload> all() {
        return Stream.of(Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT)
                .flatMap(kind -> Stream.of(
                        operator("+", kind, Math::addExact),
                        operator("-", kind, Math::subtractExact),
                        operator("*", kind, Math::multiplyExact),
                        division("/", kind, (a, b) -> b == -1 ? Math.negateExact(a) : a / divisor(b)),
                        division("%", kind, (a, b) -> a % divisor(b)),
                        Overload.partial(
                                "-", List.of(kind), kind, Loop.ofLong(a -> checked(kind, Math::subtractExact, 0, a)))))
                .toList();
    }

    private static Overload operator(String symbol, Kind kind, LongBinaryOperator exact) {
        return Overload.partial(symbol, List.of(kind, kind), kind, Loop.ofLongs((a, b) -> checked(kind, exact, a, b)));
    }

    /** Dividing by a positive constant cannot fail, which lets a filter such as {@code id % 2 = 0} move freely. */
    private static Overload division(String symbol, Kind kind, LongBinaryOperator exact) {
        return operator(symbol, kind, exact).totalIf(operands -> isPositiveConstant(operands.get(1)));
    }

    private static boolean isPositiveConstant(Expression divisor) {
        return divisor instanceof Expression.Literal literal && literal.value() instanceof Long value && value > 0;
    }

    private static long checked(Kind kind, LongBinaryOperator exact, long a, long b) {
        try {
            return kind.checkRange(exact.applyAsLong(a, b));
        } catch (ArithmeticException overflow) {
            throw kind.outOfRange();
        }
    }

    private static long divisor(long value) {
        if (value == 0) {
            throw Functions.divisionByZero();
        }
        return value;
    }
}
