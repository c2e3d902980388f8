package dev.lockstep.expressions.internal.function.number;

import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Numerics;
import java.math.BigDecimal;

/** The scale that PostgreSQL gives a numeric quotient, and averages in longs, which a view recomputes at each change. */
public final class NumericQuotients {
    private static final int SIGNIFICANT_DIGITS = 16;
    private static final int MAX_SCALE = 1000;
    /** PostgreSQL stores decimal digits in groups of four, and the scale of a quotient shows it. */
    private static final int GROUP_DIGITS = 4;
    /** A remainder below 2^31 times ten to this power still fits a long. */
    private static final int DIGITS_PER_STEP = 9;

    private NumericQuotients() {}

    static int scale(BigDecimal dividend, BigDecimal divisor) {
        return scale(
                place(dividend) - place(divisor),
                leadingGroup(dividend) <= leadingGroup(divisor),
                Math.max(dividend.scale(), divisor.scale()));
    }

    /** About sixteen significant digits, and no fewer decimals than either operand has. */
    private static int scale(int groupsApart, boolean leadsWithLess, int operandScale) {
        int groups = leadsWithLess ? groupsApart - 1 : groupsApart;
        return Math.min(Math.max(SIGNIFICANT_DIGITS - groups * GROUP_DIGITS, operandScale), MAX_SCALE);
    }

    static int place(BigDecimal value) {
        return value.signum() == 0 ? 0 : Math.floorDiv(value.precision() - value.scale() - 1, GROUP_DIGITS);
    }

    private static int leadingGroup(BigDecimal value) {
        return Math.abs(value.scaleByPowerOfTen(-GROUP_DIGITS * place(value)).intValue());
    }

    /** Writes the average of {@code count} terms with this sum, or says that longs do not suffice. */
    public static boolean writeAverage(long unscaledSum, int sumScale, long count, RowWriter out) {
        long sum = Math.abs(unscaledSum);
        if (sum <= 0 || count > Integer.MAX_VALUE || sumScale > MAX_SCALE) {
            return false;
        }
        int sumPlace = Math.floorDiv(digits(sum) - sumScale - 1, GROUP_DIGITS);
        int countPlace = (digits(count) - 1) / GROUP_DIGITS;
        boolean leadsWithLess =
                dropDigits(sum, sumScale + GROUP_DIGITS * sumPlace) <= dropDigits(count, GROUP_DIGITS * countPlace);
        int scale = scale(sumPlace - countPlace, leadsWithLess, sumScale);
        long quotient = sum / count;
        long remainder = sum % count;
        for (int missing = scale - sumScale; missing > 0; missing -= DIGITS_PER_STEP) {
            long power = Numerics.powerOfTen(Math.min(missing, DIGITS_PER_STEP));
            if (quotient >= Long.MAX_VALUE / power) {
                return false;
            }
            quotient = quotient * power + remainder * power / count;
            remainder = remainder * power % count;
        }
        out.putDecimal(Long.signum(unscaledSum) * (quotient + (2 * remainder >= count ? 1 : 0)), scale);
        return true;
    }

    private static int digits(long positive) {
        // 1233/4096 is just under log10(2), so this is the count or one less.
        int digits = (Long.SIZE - Long.numberOfLeadingZeros(positive)) * 1233 / 4096;
        return positive >= Numerics.powerOfTen(digits) ? digits + 1 : digits;
    }

    private static long dropDigits(long value, int digits) {
        return digits >= 0 ? value / Numerics.powerOfTen(digits) : value * Numerics.powerOfTen(-digits);
    }
}
