package dev.lockstep.benchmarks;

import java.util.Locale;

/** A figure, and the bound that the project holds it to, if any. A figure that could not be taken is NaN. */
record Finding(String measure, double figure, Bound bound, double target) {
    enum Bound {
        AT_LEAST,
        AT_MOST,
        NONE
    }

    static Finding atLeast(double target, String measure, double figure) {
        return new Finding(measure, figure, Bound.AT_LEAST, target);
    }

    static Finding atMost(double target, String measure, double figure) {
        return new Finding(measure, figure, Bound.AT_MOST, target);
    }

    static Finding noted(String measure, double figure) {
        return new Finding(measure, figure, Bound.NONE, Double.NaN);
    }

    boolean isMet() {
        return bound == Bound.AT_LEAST ? figure >= target : figure <= target;
    }

    String line() {
        String number = Double.isFinite(figure) ? String.format(Locale.ROOT, "%,.2f", figure) : "no figure";
        String verdict = bound == Bound.NONE
                ? ""
                : String.format(
                        Locale.ROOT,
                        "  %s %.2f  %s",
                        bound == Bound.AT_LEAST ? "at least" : "at most ",
                        target,
                        isMet() ? "met" : "SHORT");
        return "%-80s %10s%s".formatted(measure, number, verdict);
    }
}
