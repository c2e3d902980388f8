package dev.lockstep.format.internal.type;

import dev.lockstep.format.error.ErrorCode;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.stream.LongStream;

/** The limits and forms of PostgreSQL's {@code numeric}. */
public final class Numerics {
    public static final int MAX_SCALE = 16_383;
    /** The most digits that always fit a long. */
    public static final int LONG_DIGITS = 18;

    private static final int MAX_INTEGER_DIGITS = 131_072;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(LONG_DIGITS + 1).toArray();

    private Numerics() {}

    public static long powerOfTen(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    /** The digits of a value that has at most {@link #LONG_DIGITS}, without making a {@code BigInteger}. */
    public static long unscaled(BigDecimal value) {
        return value.scaleByPowerOfTen(value.scale()).longValue();
    }

    /** The same number with a scale that is not negative, if a numeric can hold it. */
    public static BigDecimal checked(BigDecimal value) {
        if (value.scale() > MAX_SCALE || (value.signum() != 0 && integerDigits(value) > MAX_INTEGER_DIGITS)) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error("value overflows numeric format");
        }
        return value.scale() < 0 ? value.setScale(0) : value;
    }

    static Number fit(Number value, int precision, int scale) {
        if (value instanceof BigDecimal exact) {
            BigDecimal rounded = exact.setScale(scale, RoundingMode.HALF_UP);
            if (rounded.signum() == 0 || rounded.precision() <= precision) {
                return checked(rounded);
            }
        } else if (Double.isNaN(value.doubleValue())) {
            return value;
        }
        throw ErrorCode.VALUE_OUT_OF_RANGE.error(
                "numeric field overflow: the value does not fit numeric(" + precision + "," + scale + ")");
    }

    private static long integerDigits(BigDecimal value) {
        return (long) value.precision() - value.scale();
    }
}
