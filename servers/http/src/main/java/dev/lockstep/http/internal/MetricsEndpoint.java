package dev.lockstep.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.core.internal.metrics.MeterDefinitions.Series;
import dev.lockstep.core.internal.metrics.MonitorReport;
import dev.lockstep.core.internal.metrics.RegistryMeters;
import dev.lockstep.core.internal.view.ViewMeter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.Collector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.eclipse.jetty.http.HttpStatus;

/** Answers {@code /metrics}. Each scrape fills a registry of its own from what its caller may see, so nothing else is in it. */
final class MetricsEndpoint extends RegistryMeters {
    private static final String TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final PrometheusMeterRegistry registry;
    private final Map<String, HistogramSnapshot.Builder> histograms = new HashMap<>();

    private MetricsEndpoint(PrometheusMeterRegistry registry) {
        super(registry, Tags.empty());
        this.registry = registry;
    }

    static void send(HttpCall call, MonitorReport report) throws IOException {
        MetricsEndpoint meters = new MetricsEndpoint(new PrometheusMeterRegistry(PrometheusConfig.DEFAULT));
        call.send(HttpStatus.OK_200, TYPE, meters.scrape(report).getBytes(UTF_8));
    }

    private String scrape(MonitorReport report) {
        try {
            update(report);
            if (report.store().isPresent()) {
                new JvmMemoryMetrics().bindTo(registry);
            }
            histograms.values().forEach(each -> registry.getPrometheusRegistry().register((Collector) each::build));
            return registry.scrape(TYPE);
        } finally {
            registry.close();
        }
    }

    /** Gives Prometheus the buckets as they are, since a new timer would need every observation since the start. */
    @Override
    public void histogram(Series series, UUID identity, ViewMeter.Latency total) {
        Labels.Builder labels = Labels.builder();
        for (Tag tag : series.tags()) {
            labels.label(tag.getKey(), tag.getValue());
        }

        histograms
                .computeIfAbsent(
                        registry.config().namingConvention().name(series.name(), Meter.Type.TIMER),
                        name -> HistogramSnapshot.builder().name(name).help(series.help()))
                .dataPoint(HistogramSnapshot.HistogramDataPointSnapshot.builder()
                        .labels(labels.build())
                        .classicHistogramBuckets(ClassicHistogramBuckets.of(ViewMeter.LATENCY_BOUNDS, total.counts()))
                        .sum(total.sum())
                        .build());
    }
}
