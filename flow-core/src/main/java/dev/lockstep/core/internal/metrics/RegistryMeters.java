package dev.lockstep.core.internal.metrics;

import dev.lockstep.core.internal.metrics.MeterDefinitions.Series;
import dev.lockstep.core.internal.view.ViewMeter;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/**
 * Keeps the meters of one Micrometer registry equal to the latest report: it adds those that are new, and removes those
 * whose view, sink or figure has gone. One thread at a time updates it, while any may read the registry.
 */
public class RegistryMeters implements MeterDefinitions.Target {
    private static final List<Double> BOUNDS = ViewMeter.LATENCY_BOUNDS;

    /** The total that a meter has been brought up to. */
    private record Counted<T>(UUID identity, T total) {}

    private final MeterRegistry registry;
    private final Tags commonTags;
    private final Map<Series, Meter> meters = new HashMap<>();
    private final Set<Series> reported = new HashSet<>();
    private final Map<Series, DoubleSupplier> gauges = new ConcurrentHashMap<>();
    private final Map<Series, Counted<Double>> counters = new HashMap<>();
    private final Map<Series, Counted<ViewMeter.Latency>> histograms = new HashMap<>();

    public RegistryMeters(MeterRegistry registry, Tags commonTags) {
        this.registry = registry;
        this.commonTags = commonTags;
    }

    public final void update(MonitorReport report) {
        reported.clear();
        MeterDefinitions.write(report, this);
        removeUnreported();
    }

    public final void removeAll() {
        reported.clear();
        removeUnreported();
    }

    private void removeUnreported() {
        meters.forEach((series, meter) -> {
            if (!reported.contains(series)) {
                registry.remove(meter);
            }
        });
        List.of(meters, gauges, counters, histograms)
                .forEach(map -> map.keySet().retainAll(reported));
    }

    @Override
    public final void gauge(Series series, DoubleSupplier value) {
        gauges.put(series, value);
        meter(
                series,
                () -> Gauge.builder(
                                series.name(),
                                () -> gauges.getOrDefault(series, () -> Double.NaN)
                                        .getAsDouble())
                        .description(series.help())
                        .tags(commonTags.and(series.tags()))
                        .register(registry));
    }

    /** A rebuild or a repair starts the engine's total anew, but a registry's counter must never fall. */
    @Override
    public final void counter(Series series, UUID identity, double total) {
        Counter counter = (Counter) meter(
                series,
                () -> Counter.builder(series.name())
                        .description(series.help())
                        .tags(commonTags.and(series.tags()))
                        .register(registry));

        Counted<Double> before = counters.put(series, new Counted<>(identity, total));
        boolean continues = before != null && before.identity().equals(identity) && before.total() <= total;
        counter.increment(before != null && continues ? total - before.total() : total);
    }

    /**
     * A timer must be given each observation, and the engine keeps only a count and a sum for each bucket. So each new
     * observation is recorded as the mean of its bucket's new ones, which keeps the counts and the sum exact.
     */
    @Override
    public void histogram(Series series, UUID identity, ViewMeter.Latency total) {
        Timer timer = (Timer) meter(
                series,
                () -> Timer.builder(series.name())
                        .description(series.help())
                        .tags(commonTags.and(series.tags()))
                        .serviceLevelObjectives(BOUNDS.stream()
                                .filter(Double::isFinite)
                                .map(seconds -> Duration.ofNanos(nanos(seconds)))
                                .toArray(Duration[]::new))
                        .register(registry));

        Counted<ViewMeter.Latency> counted = histograms.put(series, new Counted<>(identity, total));
        ViewMeter.Latency before = counted != null
                        && counted.identity().equals(identity)
                        && counted.total().count() <= total.count()
                ? counted.total()
                : ViewMeter.Latency.NONE;
        for (int bucket = 0; bucket < BOUNDS.size(); bucket++) {
            long count = total.counts().get(bucket) - before.counts().get(bucket);
            double sum = total.sums().get(bucket) - before.sums().get(bucket);
            for (long observation = 0; observation < count; observation++) {
                timer.record(withinBucket(nanos(sum / count), bucket), TimeUnit.NANOSECONDS);
            }
        }
    }

    /** Rounding could carry a mean just across a bound. */
    private static long withinBucket(long nanos, int bucket) {
        long least = bucket == 0 ? 0 : nanos(BOUNDS.get(bucket - 1)) + 1;
        return Math.max(least, Math.min(nanos, nanos(BOUNDS.get(bucket))));
    }

    private static long nanos(double seconds) {
        return Math.round(seconds * 1e9);
    }

    private Meter meter(Series series, Supplier<Meter> register) {
        reported.add(series);
        return meters.computeIfAbsent(series, unused -> register.get());
    }
}
