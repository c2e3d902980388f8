package dev.lockstep.expressions.internal.function.number;

import dev.lockstep.expressions.internal.FunctionErrors;
import dev.lockstep.format.internal.type.Kind;
import java.math.BigDecimal;

/** {@code width_bucket}: which of so many equal parts of a range a value lies in. The range may run backwards. */
final class WidthBucket {
    private WidthBucket() {}

    static int ofDouble(double value, double from, double to, int count) {
        check(value, from, to, from == to, count);
        if (from < to ? value < from : value > from) {
            return 0;
        } else if (from < to ? value >= to : value <= to) {
            return after(count);
        }
        double bucket = count * (value - from) / (to - from) + 1;
        if (!Double.isFinite(bucket)) {
            throw Kind.DOUBLE.outOfRange();
        }
        return (int) bucket;
    }

    static int ofNumeric(Number value, Number from, Number to, int count) {
        int direction = Integer.signum(Decimals.compare(to, from));
        check(Decimals.standIn(value), Decimals.standIn(from), Decimals.standIn(to), direction == 0, count);
        if (direction * Decimals.compare(value, from) < 0) {
            return 0;
        } else if (direction * Decimals.compare(value, to) >= 0) {
            return after(count);
        }
        Number reach = Decimals.multiply(Decimals.subtract(value, from), BigDecimal.valueOf(count));
        return after(Decimals.divide(reach, Decimals.subtract(to, from)).intValue());
    }

    private static int after(int count) {
        return (int) Kind.INTEGER.checkRange(count + 1L);
    }

    private static void check(double value, double from, double to, boolean empty, int count) {
        if (count <= 0) {
            throw FunctionErrors.invalid("the count of buckets must be greater than zero");
        } else if (Double.isNaN(value) || !Double.isFinite(from) || !Double.isFinite(to) || empty) {
            throw FunctionErrors.invalid("width_bucket needs a number, and two finite bounds that differ");
        }
    }
}
