package dev.lockstep.expressions.internal.function.number;

import ch.obermuhlner.math.big.BigDecimalMath;
import dev.lockstep.expressions.internal.FunctionErrors;
import dev.lockstep.expressions.internal.text.Texts;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Numerics;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * Roots, powers and logarithms of numerics. Each is rounded to the scale that PostgreSQL chooses, which aims at sixteen
 * significant digits from a rough estimate of the result.
 */
final class NumericPowers {
    private static final int SIGNIFICANT_DIGITS = 16;
    private static final int MAX_SCALE = 1000;
    private static final int ESTIMATE_DIGITS = 8;
    private static final int GUARD_DIGITS = 12;
    private static final double LOG10_E = 0.434294481903252;
    private static final int MAX_EXPONENT = 6000;
    private static final int MAX_DIGITS = 131_072;
    private static final BigDecimal TENTH = new BigDecimal("0.1");

    private NumericPowers() {}

    static Number squareRoot(Number value) {
        checkRoot(Decimals.standIn(value));
        if (!(value instanceof BigDecimal x)) {
            return value;
        }
        int scale = scale(2 * NumericQuotients.place(x) + 1, x, x);
        BigInteger root = x.movePointRight(2 * scale + 2).toBigInteger().sqrt();
        return rounded(new BigDecimal(root, scale + 1), scale);
    }

    static void checkRoot(double value) {
        if (value < 0) {
            throw FunctionErrors.invalid("cannot take square root of a negative number");
        }
    }

    static Number exp(Number value) {
        if (!(value instanceof BigDecimal x)) {
            return value.doubleValue() < 0 ? BigDecimal.ZERO : value;
        }
        return exp(x, scale((int) Math.max(-2000, Math.min(x.doubleValue() * LOG10_E, 2000)), x, x));
    }

    private static BigDecimal exp(BigDecimal x, int scale) {
        if (x.doubleValue() >= MAX_EXPONENT) {
            throw overflow();
        }
        int digits = (int) Math.max(x.doubleValue() * LOG10_E, -MAX_EXPONENT) + scale;
        return rounded(digits < -1 ? BigDecimal.ZERO : BigDecimalMath.exp(x, context(digits)), scale);
    }

    static Number ln(Number value) {
        checkLogarithm(Decimals.standIn(value));
        if (!(value instanceof BigDecimal x)) {
            return value;
        }
        int scale = scale(magnitudeOfLn(x), x, x);
        return rounded(ln(x, magnitudeOfLn(x) + scale), scale);
    }

    /** Near 1, the leading digits cancel, so more are needed. */
    private static BigDecimal ln(BigDecimal x, int digits) {
        return BigDecimalMath.log(x, context(Math.max(digits, 0) + Texts.clamp(-magnitudeOfLn(x), 0, MAX_SCALE)));
    }

    static Number log(Number base, Number value) {
        if (Double.isNaN(Decimals.standIn(base) + 0 * Math.signum(Decimals.standIn(value)))) {
            return Double.NaN;
        }
        checkLogarithm(Math.min(Decimals.standIn(base), Decimals.standIn(value)));
        if (!(base instanceof BigDecimal b)) {
            return value instanceof BigDecimal ? BigDecimal.ZERO : (Number) Double.NaN;
        }
        if (!(value instanceof BigDecimal x)) {
            return value;
        }
        int magnitude = magnitudeOfLn(x) - magnitudeOfLn(b);
        int scale = scale(magnitude, b, x);
        BigDecimal divisor = ln(b, magnitude + scale);
        if (divisor.signum() == 0) {
            throw FunctionErrors.divisionByZero();
        }
        return rounded(ln(x, magnitude + scale).divide(divisor, context(magnitude + scale)), scale);
    }

    static void checkLogarithm(double value) {
        if (value <= 0) {
            throw FunctionErrors.invalid("cannot take logarithm of " + (value == 0 ? "zero" : "a negative number"));
        }
    }

    static Number power(Number base, Number exponent) {
        boolean whole =
                !(exponent instanceof BigDecimal y) || y.stripTrailingZeros().scale() <= 0;
        checkPower(Decimals.standIn(base), Decimals.standIn(exponent), whole);
        if (!(base instanceof BigDecimal x && exponent instanceof BigDecimal y)) {
            double limit = FloatMath.limitOfPower(baseStandIn(base), exponentStandIn(exponent, whole));
            return Double.isFinite(limit) ? BigDecimal.valueOf((long) limit) : (Number) limit;
        }
        if (whole && y.toBigInteger().bitLength() < Integer.SIZE) {
            return wholePower(x, y.intValue());
        }
        if (x.signum() == 0) {
            return rounded(x, SIGNIFICANT_DIGITS);
        }
        // The roughness of this estimate shows in the scale of results near a power of ten.
        int roughScale = Math.max(ESTIMATE_DIGITS - magnitudeOfLn(x.abs()), 0);
        BigDecimal roughLn = ln(x.abs(), ESTIMATE_DIGITS).setScale(roughScale, RoundingMode.HALF_UP);
        double estimate =
                roughLn.multiply(y).setScale(roughScale, RoundingMode.HALF_UP).doubleValue();
        if (estimate < -MAX_EXPONENT - 20) {
            return rounded(BigDecimal.ZERO, MAX_SCALE);
        } else if (estimate > MAX_EXPONENT) {
            throw overflow();
        }
        int magnitude = (int) (estimate * LOG10_E);
        int scale = scale(magnitude, x, y);
        BigDecimal result = exp(ln(x.abs(), magnitude + scale + 4).multiply(y, context(magnitude + scale + 4)), scale);
        return x.signum() < 0 && y.toBigInteger().testBit(0) ? result.negate() : result;
    }

    static void checkPower(double base, double exponent, boolean whole) {
        if (base == 0 && exponent < 0) {
            throw FunctionErrors.invalid("zero raised to a negative power is undefined");
        } else if (base < 0 && !whole) {
            throw FunctionErrors.invalid("a negative number raised to a non-integer power yields a complex result");
        }
    }

    private static BigDecimal wholePower(BigDecimal x, int exponent) {
        int scale = scale(0, x, x);
        if (exponent == 0 || x.signum() == 0) {
            return rounded(exponent == 0 ? BigDecimal.ONE : x, scale);
        }
        double magnitude = exponent * log10(x.abs());
        if (magnitude > MAX_DIGITS) {
            throw overflow();
        } else if (magnitude + 1 < -scale) {
            return rounded(BigDecimal.ZERO, scale);
        }
        // BigDecimal takes no exponent of ten digits, so this goes in steps of three.
        MathContext context = context((int) magnitude + scale + GUARD_DIGITS);
        BigDecimal cubed = x.pow(exponent / 3, context).pow(3, context);
        return rounded(cubed.multiply(x.pow(exponent % 3, context), context), scale);
    }

    /** Beside an infinity, a base matters by its sign and by how its size compares with 1. */
    private static double baseStandIn(Number base) {
        return base instanceof BigDecimal x
                ? x.signum() * Math.scalb(1.0, x.abs().compareTo(BigDecimal.ONE))
                : base.doubleValue();
    }

    private static double exponentStandIn(Number exponent, boolean whole) {
        return exponent instanceof BigDecimal y
                ? y.signum() * (whole && y.toBigInteger().testBit(0) ? 1 : 2)
                : exponent.doubleValue();
    }

    /** About the power of ten of a logarithm. */
    private static int magnitudeOfLn(BigDecimal x) {
        BigDecimal distance = x.subtract(BigDecimal.ONE).abs();
        if (distance.compareTo(TENTH) <= 0) {
            return distance.signum() == 0 ? 0 : distance.precision() - distance.scale() - 1;
        }
        // PostgreSQL looks only at the first two groups of four digits.
        BigDecimal leading = x.setScale(4 * (1 - NumericQuotients.place(x)), RoundingMode.DOWN);
        return (int) StrictMath.log10(Math.abs(log10(leading) / LOG10_E));
    }

    private static double log10(BigDecimal positive) {
        int exponent = positive.precision() - positive.scale() - 1;
        return exponent + StrictMath.log10(positive.scaleByPowerOfTen(-exponent).doubleValue());
    }

    private static int scale(int magnitude, BigDecimal a, BigDecimal b) {
        return Texts.clamp(
                SIGNIFICANT_DIGITS - magnitude, Math.min(Math.max(a.scale(), b.scale()), MAX_SCALE), MAX_SCALE);
    }

    private static MathContext context(int digits) {
        return new MathContext(Math.max(digits, 0) + GUARD_DIGITS);
    }

    private static BigDecimal rounded(BigDecimal value, int scale) {
        return Numerics.checked(value.setScale(scale, RoundingMode.HALF_UP));
    }

    private static LockstepException overflow() {
        return ErrorCode.VALUE_OUT_OF_RANGE.error("value overflows numeric format");
    }
}
