package dev.lockstep.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.core.internal.Vitals;
import dev.lockstep.core.internal.view.ViewMeter;
import dev.lockstep.format.ViewState;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.Collector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import org.eclipse.jetty.http.HttpStatus;

/** Each scrape fills a registry of its own from what its caller may see, so nothing else can be in it. */
final class MetricsEndpoint {
    private static final String TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final HistogramSnapshot.Builder latencies = HistogramSnapshot.builder()
            .name("lockstep_view_commit_latency_seconds")
            .help("From a commit in the source until its revision is visible");
    private final EngineReport report;

    private MetricsEndpoint(EngineReport report) {
        this.report = report;
    }

    static void send(HttpCall call, EngineReport report) throws IOException {
        call.send(HttpStatus.OK_200, TYPE, new MetricsEndpoint(report).scrape().getBytes(UTF_8));
    }

    private String scrape() {
        try {
            double age = Duration.between(report.time(), Instant.now()).toMillis() / 1e3;
            gauge("sample.age.seconds", "How old these figures are", Tags.empty(), age);
            gauge("version", "The store's newest version", Tags.empty(), report.version());
            report.sources().forEach(this::addSource);
            report.store().ifPresent(this::addStore);
            report.views().forEach(this::addView);
            // Micrometer's own histograms must be given each observation, and the engine has counted them already.
            registry.getPrometheusRegistry().register((Collector) latencies::build);
            return registry.scrape(TYPE);
        } finally {
            registry.close();
        }
    }

    private void addStore(EngineReport.Store store) {
        gauge("source.log.bytes", "The size of the store's source log", Tags.empty(), store.logBytes());
        store.slotBytes()
                .ifPresent(
                        bytes -> gauge("slot.bytes", "The log that the slot keeps in the source", Tags.empty(), bytes));
        store.slotAgeSeconds()
                .ifPresent(age -> gauge("slot.age.seconds", "How old the slot's figure is", Tags.empty(), age));
        store.sinks().forEach(this::addSink);
        new JvmMemoryMetrics().bindTo(registry);
    }

    private void addSource(EngineReport.Source source) {
        Tags tags = Tags.of("source", source.name());
        gauge(
                "source.up",
                "1 while the source's changes can be read",
                tags,
                source.reading().isUp() ? 1 : 0);
        gauge("source.last.contact.seconds", "The time since the source answered", tags, source.secondsSinceContact());
        source.reading()
                .backlog()
                .ifPresent(backlog -> gauge(
                        "source." + StatusEndpoint.nameOf(backlog),
                        "What the source holds that the store has not read",
                        tags,
                        backlog.amount()));
    }

    private void addSink(EngineReport.Sink sink) {
        Tags tags = Tags.of("sink", sink.name());
        gauge(
                "sink.up",
                "1 while the sink's destination can be written",
                tags,
                sink.reading().isUp() ? 1 : 0);
        gauge("sink.last.contact.seconds", "The time since the destination answered", tags, sink.secondsSinceContact());
        for (EngineReport.Named view : report.views()) {
            gauge(
                    "sink.view.failed",
                    "1 if the sink's destination cannot take the view",
                    tags.and("view", view.name()),
                    sink.reading().failedViews().containsKey(view.name()) ? 1 : 0);
        }
    }

    private void addView(EngineReport.Named named) {
        Tags tags = Tags.of("view", named.name());
        for (ViewState state : EnumSet.complementOf(EnumSet.of(ViewState.RETIRED))) {
            gauge(
                    "view.state",
                    "1 for the view's state",
                    tags.and("state", state.label()),
                    state == named.state() ? 1 : 0);
        }
        boolean rebuildHasFailed =
                named.rebuild().flatMap(next -> next.vitals().failure()).isPresent();
        gauge("view.rebuild.failed", "1 if the view's rebuild has failed", tags, rebuildHasFailed ? 1 : 0);
        gauge(
                "view.state.bytes",
                "The size of the operators' state",
                tags,
                report.state().of(named.view().stored()));
        named.view().vitals().work().ifPresent(work -> addWork(named.name(), work));
        if (named.hasRevision()) {
            addProgress(named.view(), tags);
        }
        report.sinkLags(named)
                .forEach((sink, lag) -> gauge(
                        "sink.lag.revisions",
                        "The revisions that a sink has yet to take",
                        tags.and("sink", sink),
                        lag));
    }

    private void addProgress(MonitorSample.View view, Tags tags) {
        Vitals.View vitals = view.vitals();
        gauge("view.revision", "The newest revision", tags, vitals.head().revision());
        gauge(
                "view.oldest.revision",
                "The oldest revision left",
                tags,
                view.stored().listing().oldest());
        gauge(
                "view.rows",
                "The rows of the newest revision",
                tags,
                vitals.head().totals().rows());
        view.lagVersions().ifPresent(lag -> gauge("view.lag.versions", "The versions that the view lacks", tags, lag));
        report.lagSeconds(view)
                .ifPresent(lag -> gauge("view.lag.seconds", "How far the view is behind the source", tags, lag));
    }

    private void addWork(String view, ViewMeter.Reading work) {
        Tags tags = Tags.of("view", view);
        count("view.input.rows", "The rows that the view has read", tags, (double) work.rowsRead());
        count(
                "view.busy.seconds",
                "The engine's time spent on the view",
                tags,
                work.busy().toNanos() / 1e9);
        latencies.dataPoint(HistogramSnapshot.HistogramDataPointSnapshot.builder()
                .labels(Labels.of("view", view))
                .classicHistogramBuckets(ClassicHistogramBuckets.of(
                        ViewMeter.LATENCY_BOUNDS, work.latency().counts()))
                .sum(work.latency().sum())
                .build());
    }

    private void gauge(String name, String help, Tags tags, Number value) {
        Gauge.builder("lockstep." + name, () -> value)
                .description(help)
                .tags(tags)
                .register(registry);
    }

    private void count(String name, String help, Tags tags, double total) {
        Counter.builder("lockstep." + name)
                .description(help)
                .tags(tags)
                .register(registry)
                .increment(total);
    }
}
