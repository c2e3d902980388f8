package dev.lockstep.expressions.internal.function.number;

/** A number of about 32 digits, as the sum of two doubles. {@code high} is the double nearest to it. */
record DoubleDouble(double high, double low) {
    static final DoubleDouble ONE = of(1);

    static DoubleDouble of(double value) {
        return new DoubleDouble(value, 0);
    }

    private static DoubleDouble exactSum(double a, double b) {
        double sum = a + b;
        double shareOfB = sum - a;
        return new DoubleDouble(sum, (a - (sum - shareOfB)) + (b - shareOfB));
    }

    DoubleDouble plus(DoubleDouble other) {
        DoubleDouble highs = exactSum(high, other.high);
        DoubleDouble lows = exactSum(low, other.low);
        DoubleDouble most = exactSum(highs.high, highs.low + lows.high);
        return exactSum(most.high, most.low + lows.low);
    }

    DoubleDouble minus(DoubleDouble other) {
        return plus(other.negated());
    }

    DoubleDouble negated() {
        return new DoubleDouble(-high, -low);
    }

    DoubleDouble times(double factor) {
        return times(of(factor));
    }

    DoubleDouble times(DoubleDouble other) {
        double product = high * other.high;
        return exactSum(product, Math.fma(high, other.high, -product) + (high * other.low + low * other.high));
    }

    DoubleDouble over(DoubleDouble divisor) {
        double quotient = high / divisor.high;
        return exactSum(quotient, minus(divisor.times(quotient)).high / divisor.high);
    }
}
