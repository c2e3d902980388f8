package dev.lockstep.expressions.internal.function.number;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.INTEGER;
import static dev.lockstep.expressions.internal.ValueType.NUMERIC;

import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.text.Texts;
import dev.lockstep.format.internal.type.Numerics;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** Rounding, powers and logarithms of numerics. NaN and the infinities mostly pass through. */
public final class NumericMath {
    /** No numeric has so many digits before its point. */
    private static final int MAX_DROPPED_DIGITS = 131_073;

    private NumericMath() {}

    public static List<Overload> all() {
        return List.of(
                function("abs", x -> Decimals.standIn(x) < 0 ? Decimals.negate(x) : x)
                        .total(),
                function(
                                "sign",
                                x -> Double.isNaN(Decimals.standIn(x))
                                        ? x
                                        : BigDecimal.valueOf((long) Math.signum(Decimals.standIn(x))))
                        .total(),
                function("ceil", x -> round(x, 0, RoundingMode.CEILING)),
                function("floor", x -> round(x, 0, RoundingMode.FLOOR)),
                define("round", NUMERIC, INTEGER)
                        .withDefaults("0")
                        .returns(NUMERIC, in -> round(in.numeric(0), in.integer(1), RoundingMode.HALF_UP)),
                define("trunc", NUMERIC, INTEGER)
                        .withDefaults("0")
                        .returns(NUMERIC, in -> round(in.numeric(0), in.integer(1), RoundingMode.DOWN))
                        .total(),
                function("trim_scale", x -> x instanceof BigDecimal exact ? trimmed(exact) : x)
                        .total(),
                define("scale", NUMERIC)
                        .returns(INTEGER.orNull(), in -> finite(in.numeric(0)).map(BigDecimal::scale))
                        .total(),
                define("min_scale", NUMERIC)
                        .returns(
                                INTEGER.orNull(),
                                in -> finite(in.numeric(0)).map(x -> trimmed(x).scale()))
                        .total(),
                function("div", NumericMath::wholeQuotient),
                function("gcd", (a, b) -> ofDigits(a, b, BigInteger::gcd)).total(),
                function("lcm", (a, b) -> ofDigits(a, b, NumericMath::leastCommonMultiple)),
                function("power", NumericPowers::power),
                function("sqrt", NumericPowers::squareRoot),
                function("exp", NumericPowers::exp),
                function("ln", x -> NumericPowers.ln(x)),
                function("log", NumericPowers::log),
                function("log", x -> NumericPowers.log(BigDecimal.TEN, x)),
                function("log10", x -> NumericPowers.log(BigDecimal.TEN, x)),
                define("width_bucket", NUMERIC, NUMERIC, NUMERIC, INTEGER)
                        .returns(
                                INTEGER,
                                in -> WidthBucket.ofNumeric(
                                        in.numeric(0), in.numeric(1), in.numeric(2), in.integer(3))));
    }

    private static Overload function(String name, UnaryOperator<Number> function) {
        return define(name, NUMERIC).returns(NUMERIC, in -> function.apply(in.numeric(0)));
    }

    private static Overload function(String name, BinaryOperator<Number> function) {
        return define(name, NUMERIC, NUMERIC).returns(NUMERIC, in -> function.apply(in.numeric(0), in.numeric(1)));
    }

    private static Optional<BigDecimal> finite(Number value) {
        return value instanceof BigDecimal exact ? Optional.of(exact) : Optional.empty();
    }

    private static Number round(Number value, int scale, RoundingMode mode) {
        return value instanceof BigDecimal exact
                ? Numerics.checked(exact.setScale(Texts.clamp(scale, -MAX_DROPPED_DIGITS, Numerics.MAX_SCALE), mode))
                : value;
    }

    private static BigDecimal trimmed(BigDecimal value) {
        return value.scale() == 0 ? value : Numerics.checked(value.stripTrailingZeros());
    }

    private static Number wholeQuotient(Number a, Number b) {
        return a instanceof BigDecimal x && b instanceof BigDecimal y && y.signum() != 0
                ? Numerics.checked(x.divide(y, 0, RoundingMode.DOWN))
                : Decimals.divide(a, b);
    }

    /** Applies a function of integers to the digits of two numerics, at the larger of their scales. */
    private static Number ofDigits(Number a, Number b, BinaryOperator<BigInteger> function) {
        if (!(a instanceof BigDecimal x && b instanceof BigDecimal y)) {
            return Double.NaN;
        }
        int scale = Math.max(x.scale(), y.scale());
        return Numerics.checked(new BigDecimal(
                function.apply(
                        x.setScale(scale).unscaledValue(), y.setScale(scale).unscaledValue()),
                scale));
    }

    static BigInteger leastCommonMultiple(BigInteger a, BigInteger b) {
        return a.signum() == 0 ? a : a.divide(a.gcd(b)).multiply(b).abs();
    }
}
