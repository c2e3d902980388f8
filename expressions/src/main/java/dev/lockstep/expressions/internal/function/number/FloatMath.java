package dev.lockstep.expressions.internal.function.number;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.DOUBLE;
import static dev.lockstep.expressions.internal.ValueType.INTEGER;

import dev.lockstep.expressions.internal.ColumnLoop;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import java.util.List;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;

/** Rounding, powers, logarithms and trigonometry in double precision. */
public final class FloatMath {
    private static final double RADIANS_PER_DEGREE = Math.PI / 180;

    private FloatMath() {}

    public static List<Overload> all() {
        Overload power = define("power", DOUBLE, DOUBLE).returns(DOUBLE, in -> power(in.real(0), in.real(1)));
        return List.of(
                Overload.total("abs", List.of(Kind.REAL), Kind.REAL, ColumnLoop.ofValue(x -> Math.abs((Double) x))),
                function("abs", Math::abs).total(),
                function("sign", x -> x > 0 ? 1 : x < 0 ? -1 : 0).total(),
                function("ceil", Math::ceil).total(),
                function("floor", Math::floor).total(),
                function("round", Math::rint).total(),
                function("trunc", x -> x < 0 ? Math.ceil(x) : Math.floor(x)).total(),
                power,
                function("sqrt", FloatMath::squareRoot),
                function("|/", FloatMath::squareRoot),
                function("cbrt", StrictMath::cbrt).total(),
                function("||/", StrictMath::cbrt).total(),
                function("exp", x -> Double.isFinite(x) ? inRange(NearestDouble.exp(x)) : StrictMath.exp(x)),
                logarithm("ln", NearestDouble::ln),
                logarithm("log", StrictMath::log10),
                logarithm("log10", StrictMath::log10),
                define("pi").returns(DOUBLE, in -> Math.PI).total(),
                function("degrees", x -> FloatFunctions.divide(Kind.DOUBLE, x, RADIANS_PER_DEGREE)),
                function("radians", x -> FloatFunctions.multiply(Kind.DOUBLE, x, RADIANS_PER_DEGREE)),
                bounded("sin", Double::isInfinite, NearestDouble::sin),
                bounded("cos", Double::isInfinite, NearestDouble::cos),
                bounded("tan", Double::isInfinite, NearestDouble::tan),
                bounded("cot", Double::isInfinite, x -> 1 / NearestDouble.tan(x)),
                bounded("asin", x -> Math.abs(x) > 1, NearestDouble::asin),
                bounded("acos", x -> Math.abs(x) > 1, NearestDouble::acos),
                function("atan", x -> NearestDouble.atan2(x, 1)).total(),
                define("atan2", DOUBLE, DOUBLE)
                        .returns(DOUBLE, in -> NearestDouble.atan2(in.real(0), in.real(1)))
                        .total(),
                function("sinh", StrictMath::sinh).total(),
                function("cosh", StrictMath::cosh).total(),
                function("tanh", StrictMath::tanh).total(),
                define("width_bucket", DOUBLE, DOUBLE, DOUBLE, INTEGER)
                        .returns(
                                INTEGER,
                                in -> WidthBucket.ofDouble(in.real(0), in.real(1), in.real(2), in.integer(3))));
    }

    private static Overload function(String name, DoubleUnaryOperator function) {
        return define(name, DOUBLE).returns(DOUBLE, in -> function.applyAsDouble(in.real(0)));
    }

    private static Overload bounded(String name, DoublePredicate isOutside, DoubleUnaryOperator function) {
        return function(name, x -> {
            if (isOutside.test(x)) {
                throw ErrorCode.VALUE_OUT_OF_RANGE.error("the argument of " + name + " is out of range");
            }
            return function.applyAsDouble(x);
        });
    }

    private static Overload logarithm(String name, DoubleUnaryOperator function) {
        return function(name, x -> {
            NumericPowers.checkLogarithm(x);
            return function.applyAsDouble(x);
        });
    }

    private static double squareRoot(double x) {
        NumericPowers.checkRoot(x);
        return Math.sqrt(x);
    }

    private static double power(double base, double exponent) {
        NumericPowers.checkPower(base, exponent, Double.isNaN(exponent) || Math.rint(exponent) == exponent);
        return Double.isFinite(base) && Double.isFinite(exponent) && base != 0
                ? inRange(NearestDouble.power(base, exponent))
                : limitOfPower(base, exponent);
    }

    /** A power with a zero, an infinity or a NaN in it. Java and C disagree on those of 1 and -1. */
    static double limitOfPower(double base, double exponent) {
        return base == 1 || (base == -1 && Double.isInfinite(exponent)) ? 1 : StrictMath.pow(base, exponent);
    }

    /** A result that should be neither zero nor infinite. */
    private static double inRange(double result) {
        if (result == 0 || Double.isInfinite(result)) {
            throw Kind.DOUBLE.outOfRange();
        }
        return result;
    }
}
