package dev.lockstep.operators.internal.expression;

import dev.lockstep.format.internal.type.Numerics;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** PostgreSQL's arithmetic on numerics of any size: a {@code BigDecimal}, or a {@code Double} if not finite. */
public final class Decimals {
    private static final int QUOTIENT_DIGITS = 16;
    private static final int MAX_QUOTIENT_SCALE = 1000;
    /** PostgreSQL stores decimal digits in groups of four, and the scale of a quotient shows it. */
    private static final int GROUP_DIGITS = 4;

    private Decimals() {}

    static Number add(Number a, Number b) {
        return a instanceof BigDecimal x && b instanceof BigDecimal y
                ? Numerics.checked(x.add(y))
                : (Number) (standIn(a) + standIn(b));
    }

    static Number subtract(Number a, Number b) {
        return add(a, negate(b));
    }

    static Number negate(Number a) {
        return a instanceof BigDecimal x ? x.negate() : Double.valueOf(-a.doubleValue());
    }

    static Number multiply(Number a, Number b) {
        if (a instanceof BigDecimal x && b instanceof BigDecimal y) {
            BigDecimal product = x.multiply(y);
            return Numerics.checked(
                    product.setScale(Math.min(product.scale(), Numerics.MAX_SCALE), RoundingMode.HALF_UP));
        }
        return standIn(a) * standIn(b);
    }

    public static Number divide(Number a, Number b) {
        checkDivisor(a, b);
        if (a instanceof BigDecimal x && b instanceof BigDecimal y) {
            return Numerics.checked(x.divide(y, quotientScale(x, y), RoundingMode.HALF_UP));
        }
        double quotient = standIn(a) / standIn(b);
        return quotient == 0 ? BigDecimal.ZERO : (Number) quotient;
    }

    static Number remainder(Number a, Number b) {
        checkDivisor(a, b);
        if (a instanceof BigDecimal x && b instanceof BigDecimal y) {
            return x.subtract(x.divide(y, 0, RoundingMode.DOWN).multiply(y));
        }
        return a instanceof BigDecimal && Double.isInfinite(standIn(b)) ? a : (Number) Double.NaN;
    }

    static int compare(Number a, Number b) {
        return a instanceof BigDecimal x && b instanceof BigDecimal y
                ? x.compareTo(y)
                : Double.compare(standIn(a), standIn(b));
    }

    private static void checkDivisor(Number a, Number b) {
        if (standIn(b) == 0 && !Double.isNaN(standIn(a))) {
            throw Functions.divisionByZero();
        }
    }

    /** Beside NaN or an infinity, only the sign of a finite number matters. */
    private static double standIn(Number value) {
        return value instanceof BigDecimal exact ? exact.signum() : value.doubleValue();
    }

    /** About sixteen significant digits, and no fewer decimals than either operand has. */
    private static int quotientScale(BigDecimal dividend, BigDecimal divisor) {
        int groups = leadingGroupPlace(dividend) - leadingGroupPlace(divisor);
        if (leadingGroup(dividend) <= leadingGroup(divisor)) {
            groups--;
        }
        int scale = Math.max(QUOTIENT_DIGITS - groups * GROUP_DIGITS, Math.max(dividend.scale(), divisor.scale()));
        return Math.min(scale, MAX_QUOTIENT_SCALE);
    }

    private static int leadingGroupPlace(BigDecimal value) {
        return value.signum() == 0 ? 0 : Math.floorDiv(value.precision() - value.scale() - 1, GROUP_DIGITS);
    }

    private static int leadingGroup(BigDecimal value) {
        int droppedDigits = value.scale() + GROUP_DIGITS * leadingGroupPlace(value);
        if (value.precision() <= Numerics.LONG_DIGITS && droppedDigits >= 0 && value.signum() != 0) {
            return (int) (Math.abs(Numerics.unscaled(value)) / Numerics.powerOfTen(droppedDigits));
        }
        return Math.abs(value.scaleByPowerOfTen(value.scale() - droppedDigits).intValue());
    }
}
