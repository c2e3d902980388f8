package dev.lockstep.expressions.internal.function.number;

import dev.lockstep.expressions.internal.FunctionErrors;
import dev.lockstep.format.internal.type.Numerics;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** PostgreSQL's arithmetic on numerics of any size: a {@code BigDecimal}, or a {@code Double} if not finite. */
public final class Decimals {
    private Decimals() {}

    public static Number add(Number a, Number b) {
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
            return Numerics.checked(x.divide(y, NumericQuotients.scale(x, y), RoundingMode.HALF_UP));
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
            throw FunctionErrors.divisionByZero();
        }
    }

    /** Beside NaN or an infinity, only the sign of a finite number matters. */
    static double standIn(Number value) {
        return value instanceof BigDecimal exact ? exact.signum() : value.doubleValue();
    }
}
