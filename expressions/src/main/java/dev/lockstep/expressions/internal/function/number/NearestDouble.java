package dev.lockstep.expressions.internal.function.number;

import static dev.lockstep.expressions.internal.function.number.DoubleDouble.ONE;

import ch.obermuhlner.math.big.BigDecimalMath;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;

/**
 * Exponentials and trigonometry, rounded to the nearest double.
 *
 * <p>A row that is retracted must give the same bits as when it was added, on any machine, which {@link Math} does not
 * promise. {@link StrictMath} does, but misses the last digit too often: its e is not PostgreSQL's, whose C library is
 * nearly always right. So these functions work with twice the digits, and leave only extreme arguments to StrictMath.
 */
final class NearestDouble {
    private static final DoubleDouble LN_2 = new DoubleDouble(0.6931471805599453, 2.3190468138462996e-17);
    private static final double[] HALF_PI_PARTS = {Math.PI / 2, 6.123233995736766e-17, -1.4973849048591698e-33};
    private static final double MAX_EXPONENT = 650;
    private static final double MAX_PLAIN_ANGLE = 1e9;

    /** With digits enough to take all whole turns from the largest double. */
    private static final BigDecimal LONG_HALF_PI =
            BigDecimalMath.pi(new MathContext(370)).multiply(new BigDecimal("0.5"));

    private static final int TERMS = 24;
    private static final List<DoubleDouble> INVERSE_FACTORIALS = inverseFactorials();

    private NearestDouble() {}

    static double exp(double x) {
        return Math.abs(x) < MAX_EXPONENT ? exp(DoubleDouble.of(x)).high() : StrictMath.exp(x);
    }

    static double ln(double x) {
        return isModerate(x) ? preciseLn(x).high() : StrictMath.log(x);
    }

    static double power(double base, double exponent) {
        double rough = StrictMath.pow(base, exponent);
        if (exponent == 2) {
            return base * base;
        }
        return isModerate(Math.abs(rough)) && isModerate(Math.abs(base)) && Math.abs(base) != 1
                ? Math.copySign(exp(preciseLn(Math.abs(base)).times(exponent)).high(), rough)
                : rough;
    }

    static double sin(double x) {
        return isOrdinary(x) ? sine(x, 0).high() : StrictMath.sin(x);
    }

    static double cos(double x) {
        return isOrdinary(x) ? sine(x, 1).high() : StrictMath.cos(x);
    }

    static double tan(double x) {
        return isOrdinary(x) ? sine(x, 0).over(sine(x, 1)).high() : StrictMath.tan(x);
    }

    static double asin(double x) {
        return angle(DoubleDouble.of(x), otherLeg(x), StrictMath.asin(x));
    }

    static double acos(double x) {
        return angle(otherLeg(x), DoubleDouble.of(x), StrictMath.acos(x));
    }

    static double atan2(double y, double x) {
        double rough = StrictMath.atan2(y, x);
        int size = Math.getExponent(Math.max(Math.abs(x), Math.abs(y)));
        return Double.isFinite(x) && Double.isFinite(y) && (x != 0 || y != 0)
                ? angle(DoubleDouble.of(Math.scalb(y, -size)), DoubleDouble.of(Math.scalb(x, -size)), rough)
                : rough;
    }

    /** Turns a point back by its rough angle. What is left of its angle is so small that it equals its slope. */
    private static double angle(DoubleDouble y, DoubleDouble x, double rough) {
        if (!isOrdinary(rough)) {
            return rough;
        }
        DoubleDouble sin = sine(rough, 0);
        DoubleDouble cos = sine(rough, 1);
        return rough
                + y.times(cos)
                        .minus(x.times(sin))
                        .over(x.times(cos).plus(y.times(sin)))
                        .high();
    }

    /** The square root of one less a square. */
    private static DoubleDouble otherLeg(double leg) {
        DoubleDouble square = ONE.minus(DoubleDouble.of(leg).times(leg));
        DoubleDouble root = DoubleDouble.of(Math.sqrt(square.high()));
        return root.high() == 0 ? root : root.plus(square.over(root)).times(0.5);
    }

    private static DoubleDouble exp(DoubleDouble x) {
        double doublings = Math.rint(x.high() / LN_2.high());
        return series(x.minus(LN_2.times(doublings)), 0, 1).times(Math.scalb(1.0, (int) doublings));
    }

    /** One step of Newton's method. */
    private static DoubleDouble preciseLn(double x) {
        DoubleDouble rough = DoubleDouble.of(StrictMath.log(x));
        return rough.plus(exp(rough.negated()).times(x).minus(ONE));
    }

    /** The sine of an angle and so many quarter turns. */
    private static DoubleDouble sine(double angle, int quarterTurns) {
        if (Math.abs(angle) > MAX_PLAIN_ANGLE) {
            BigDecimal exact = new BigDecimal(angle);
            BigDecimal quarters = exact.divide(LONG_HALF_PI, 0, RoundingMode.HALF_EVEN);
            BigDecimal rest = exact.subtract(quarters.multiply(LONG_HALF_PI));
            double low = rest.subtract(new BigDecimal(rest.doubleValue())).doubleValue();
            return sine(new DoubleDouble(rest.doubleValue(), low), quarters.longValue() + quarterTurns);
        }
        double quarters = Math.rint(angle / HALF_PI_PARTS[0]);
        DoubleDouble rest = DoubleDouble.of(angle);
        for (double part : HALF_PI_PARTS) {
            rest = rest.minus(DoubleDouble.of(part).times(quarters));
        }
        return sine(rest, (long) quarters + quarterTurns);
    }

    /** The same for an angle of at most an eighth of a turn. */
    private static DoubleDouble sine(DoubleDouble rest, long quarterTurns) {
        int quadrant = Math.floorMod(quarterTurns, 4);
        DoubleDouble step = rest.times(rest).negated();
        DoubleDouble value = quadrant % 2 == 0 ? series(step, 1, 2).times(rest) : series(step, 0, 2);
        return quadrant < 2 ? value : value.negated();
    }

    /** The sum of x to the power k, over the factorial of {@code first + k * stride}. */
    private static DoubleDouble series(DoubleDouble x, int first, int stride) {
        DoubleDouble sum = DoubleDouble.of(0);
        for (int n = first + TERMS - stride; n >= 0; n -= stride) {
            sum = sum.times(x).plus(INVERSE_FACTORIALS.get(n));
        }
        return sum;
    }

    private static List<DoubleDouble> inverseFactorials() {
        List<DoubleDouble> inverses = new ArrayList<>(List.of(ONE));
        for (int n = 1; n < TERMS; n++) {
            inverses.add(inverses.get(n - 1).over(DoubleDouble.of(n)));
        }
        return List.copyOf(inverses);
    }

    /** Whether both halves of a {@link DoubleDouble} of this size keep all their digits. */
    private static boolean isModerate(double positive) {
        return positive > 1e-280 && positive < 1e280;
    }

    private static boolean isOrdinary(double angle) {
        return Double.isFinite(angle) && isModerate(Math.min(Math.abs(angle), 1));
    }
}
