package dev.lockstep.core.internal.view;

import dev.lockstep.core.internal.catalog.Generation;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.operators.internal.PlanMeter;
import dev.lockstep.transaction.internal.FlowTransaction;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** Measures one view's work, a step at a time. Only an engine that is watched has any. */
public final class ViewMeter {
    /** The upper bounds of the latency's buckets, in seconds. */
    public static final List<Double> LATENCY_BOUNDS =
            List.of(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0, 600.0, Double.POSITIVE_INFINITY);

    /**
     * The seconds from a source's commit until its revision was visible. Of the revisions that become visible together,
     * the newest counts.
     *
     * @param counts one for each of the {@link #LATENCY_BOUNDS}, without those before it
     * @param sums the seconds that were counted in each of those buckets
     */
    public record Latency(List<Long> counts, List<Double> sums, double last) {
        public static final Latency NONE = new Latency(
                Collections.nCopies(LATENCY_BOUNDS.size(), 0L), Collections.nCopies(LATENCY_BOUNDS.size(), 0.0), 0);

        public double sum() {
            return sums.stream().mapToDouble(Double::doubleValue).sum();
        }

        public long count() {
            return counts.stream().mapToLong(Long::longValue).sum();
        }
    }

    /** The totals since the meter was made. */
    public record Reading(List<PlanMeter.Reading> operators, Duration busy, Latency latency) {
        public long rowsRead() {
            return operators.stream()
                    .filter(PlanMeter.Reading::isScan)
                    .mapToLong(PlanMeter.Reading::rows)
                    .sum();
        }
    }

    private final ViewContext engine;
    private final PlanMeter plan;
    private final long[] latencies = new long[LATENCY_BOUNDS.size()];
    private final double[] latencySums = new double[LATENCY_BOUNDS.size()];
    private double lastLatency;
    private long busyNanos;

    ViewMeter(StoredView view, Generation generation, ViewContext engine) {
        this.engine = engine;
        long version = engine.storage().lastCommit().version();
        try (FlowTransaction transaction =
                engine.storage().begin(generation.owners().operators(), version)) {
            this.plan = PlanMeter.of(view.queryOf(generation).plan(), transaction);
        }
    }

    void measure(ViewComputation computation, LongSupplier shownVersion, Runnable step) {
        long start = System.nanoTime();
        long before = shownVersion.getAsLong();
        computation.meterWith(plan);
        step.run();
        busyNanos += System.nanoTime() - start;
        Commit newest = engine.storage().lastCommit();
        if (0 < before && before < newest.version() && shownVersion.getAsLong() == newest.version()) {
            note(Duration.between(newest.time(), engine.settings().clock().instant()));
        }
    }

    /** The source's clock may be ahead of ours. */
    private void note(Duration latency) {
        lastLatency = Math.max(0, latency.getSeconds() + latency.getNano() / 1e9);
        int bucket = 0;
        while (lastLatency > LATENCY_BOUNDS.get(bucket)) {
            bucket++;
        }
        latencies[bucket]++;
        latencySums[bucket] += lastLatency;
    }

    public Reading read() {
        return new Reading(
                plan.read(),
                Duration.ofNanos(busyNanos),
                new Latency(
                        LongStream.of(latencies).boxed().toList(),
                        DoubleStream.of(latencySums).boxed().toList(),
                        lastLatency));
    }
}
