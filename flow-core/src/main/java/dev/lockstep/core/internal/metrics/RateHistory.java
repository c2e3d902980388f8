package dev.lockstep.core.internal.metrics;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** How fast a total grew in each of the last periods. */
final class RateHistory {
    private static final int PERIODS = 120;

    private final Deque<Double> perSecond = new ArrayDeque<>();
    private long lastTotal = -1;
    private long lastNanos;

    /** Takes the total as it is now, and gives the rates, oldest first. */
    List<Double> next(long total) {
        long nanos = System.nanoTime();
        if (lastTotal >= 0) {
            perSecond.add((total - lastTotal) * 1e9 / Math.max(1, nanos - lastNanos));
        }
        if (perSecond.size() > PERIODS) {
            perSecond.remove();
        }
        lastTotal = total;
        lastNanos = nanos;
        return List.copyOf(perSecond);
    }
}
