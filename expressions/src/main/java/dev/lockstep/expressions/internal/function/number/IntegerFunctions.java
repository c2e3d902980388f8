package dev.lockstep.expressions.internal.function.number;

import dev.lockstep.expressions.internal.ColumnLoop;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.FunctionErrors;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.format.internal.type.Kind;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.LongBinaryOperator;

/** Arithmetic on the three integer types and their bits, which fails where PostgreSQL's does. */
public final class IntegerFunctions {
    private IntegerFunctions() {}

    public static List<Overload> all() {
        List<Overload> all = new ArrayList<>();
        for (Kind kind : List.of(Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT)) {
            Collections.addAll(
                    all,
                    operator("+", kind, Math::addExact),
                    operator("-", kind, Math::subtractExact),
                    operator("*", kind, Math::multiplyExact),
                    division("/", kind, (a, b) -> b == -1 ? Math.negateExact(a) : a / divisor(b)),
                    division("%", kind, (a, b) -> a % divisor(b)),
                    Overload.partial(
                            "-", List.of(kind), kind, ColumnLoop.ofLong(a -> checked(kind, Math::subtractExact, 0, a))),
                    Overload.partial(
                            "abs",
                            List.of(kind),
                            kind,
                            ColumnLoop.ofLong(a -> a < 0 ? checked(kind, Math::subtractExact, 0, a) : a)),
                    operator("&", kind, (a, b) -> a & b).total(),
                    operator("|", kind, (a, b) -> a | b).total(),
                    operator("#", kind, (a, b) -> a ^ b).total(),
                    Overload.total("~", List.of(kind), kind, ColumnLoop.ofLong(a -> ~a)),
                    shift("<<", kind, (a, bits) -> a << bits),
                    shift(">>", kind, (a, bits) -> a >> bits));
        }
        for (Kind kind : List.of(Kind.INTEGER, Kind.BIGINT)) {
            all.add(ofBigIntegers("gcd", kind, BigInteger::gcd));
            all.add(ofBigIntegers("lcm", kind, NumericMath::leastCommonMultiple));
        }
        return all;
    }

    private static Overload operator(String symbol, Kind kind, LongBinaryOperator exact) {
        return Overload.partial(
                symbol, List.of(kind, kind), kind, ColumnLoop.ofLongs((a, b) -> checked(kind, exact, a, b)));
    }

    /** Dividing by a positive constant cannot fail, which lets a filter such as {@code id % 2 = 0} move freely. */
    private static Overload division(String symbol, Kind kind, LongBinaryOperator exact) {
        return operator(symbol, kind, exact).totalIf(operands -> Expressions.isPositiveConstant(operands.get(1)));
    }

    /** A shift wraps around, and counts in the width that C computes in. */
    private static Overload shift(String symbol, Kind kind, LongBinaryOperator shift) {
        int width = kind == Kind.BIGINT ? Long.SIZE : Integer.SIZE;
        return Overload.total(symbol, List.of(kind, Kind.INTEGER), kind, ColumnLoop.ofLongs((value, bits) -> {
            long shifted = shift.applyAsLong(value, bits & (width - 1));
            return kind == Kind.BIGINT ? shifted : kind == Kind.INTEGER ? (int) shifted : (short) shifted;
        }));
    }

    private static Overload ofBigIntegers(String name, Kind kind, BinaryOperator<BigInteger> function) {
        return operator(
                name,
                kind,
                (a, b) -> function.apply(BigInteger.valueOf(a), BigInteger.valueOf(b))
                        .longValueExact());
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
            throw FunctionErrors.divisionByZero();
        }
        return value;
    }
}
