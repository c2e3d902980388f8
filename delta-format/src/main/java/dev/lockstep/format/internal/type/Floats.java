package dev.lockstep.format.internal.type;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Floats in the text forms that PostgreSQL reads and writes. */
public final class Floats {
    private static final BigDecimal TWO = BigDecimal.valueOf(2);
    private static final Pattern NONZERO_MANTISSA = Pattern.compile("^[^eE]*[1-9]");

    private Floats() {}

    /** NaN or an infinity by any of its names, or null for other text. */
    static @Nullable Double parseSpecial(Kind kind, String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "nan" -> Double.NaN;
            case "+nan", "-nan" -> kind == Kind.NUMERIC ? null : Double.NaN;
            case "infinity", "+infinity", "inf", "+inf" -> Double.POSITIVE_INFINITY;
            case "-infinity", "-inf" -> Double.NEGATIVE_INFINITY;
            default -> null;
        };
    }

    /** The float nearest to a decimal number, which must neither overflow nor vanish. */
    public static double nearest(Kind kind, String number) {
        double value = kind == Kind.REAL ? Float.parseFloat(number) : Double.parseDouble(number);
        if (Double.isInfinite(value)
                || (value == 0 && NONZERO_MANTISSA.matcher(number).find())) {
            throw kind.outOfRange();
        }
        return value;
    }

    static String format(Kind kind, double value) {
        if (!Double.isFinite(value)) {
            return Double.toString(value);
        }
        if (value == 0) {
            return 1 / value < 0 ? "-0" : "0";
        }
        BigDecimal digits = shortest(kind, Math.abs(value));
        int exponent = digits.precision() - digits.scale() - 1;
        String sign = value < 0 ? "-" : "";
        if (exponent >= -4 && exponent < (kind == Kind.REAL ? 6 : 15)) {
            return sign + digits.toPlainString();
        }
        String mantissa = digits.scaleByPowerOfTen(-exponent).toPlainString();
        return sign + mantissa + String.format(Locale.ROOT, "e%+03d", exponent);
    }

    /** The shortest decimal that lies strictly nearer to a positive float than to either of its neighbours. */
    private static BigDecimal shortest(Kind kind, double value) {
        boolean real = kind == Kind.REAL;
        String text = real ? NumberOutput.toString((float) value, true) : NumberOutput.toString(value, true);
        BigDecimal candidate = new BigDecimal(text).stripTrailingZeros();
        // Java's choice differs only at the extremes, where it allows a tie or insists on two digits.
        if (value > 1e-37 && value < (real ? 1e7 : 1e15)) {
            return candidate;
        }
        BigDecimal exact = new BigDecimal(value);
        double below = real ? Math.nextDown((float) value) : Math.nextDown(value);
        double gapAbove = real ? Math.ulp((float) value) : Math.ulp(value);
        BigDecimal low = exact.add(new BigDecimal(below)).divide(TWO);
        BigDecimal high = exact.add(new BigDecimal(gapAbove).divide(TWO));
        for (int digits = Math.max(1, candidate.precision() - 1); ; digits++) {
            for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
                candidate = exact.round(new MathContext(digits, mode));
                if (candidate.compareTo(low) > 0 && candidate.compareTo(high) < 0) {
                    return candidate.stripTrailingZeros();
                }
            }
        }
    }
}
