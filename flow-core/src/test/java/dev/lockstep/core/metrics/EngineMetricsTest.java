package dev.lockstep.core.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.Transaction;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;

/** This module builds on the oldest Micrometer that the binder supports. The HTTP server's tests run it on a newer one. */
class EngineMetricsTest {
    private static final String FLOW = """
            CREATE TABLE orders (id int PRIMARY KEY);
            CREATE MATERIALIZED VIEW book AS SELECT * FROM orders""";

    private final MeterRegistry registry = new SimpleMeterRegistry();

    private static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(1)).ignoreExceptions();
    }

    private static void order(FlowEngine engine, int id) {
        try (Transaction order = engine.manualSource().begin()) {
            order.insert("orders", id).commit("order " + id);
        }
    }

    private double gauge(String name, String... tags) {
        return registry.get("lockstep." + name).tags(tags).gauge().value();
    }

    private double rowsRead() {
        return registry.get("lockstep.view.input.rows")
                .tag("view", "book")
                .counter()
                .count();
    }

    @Test
    void metersComeAndGoWithTheirViewsAndCountersNeverFall() {
        try (FlowEngine engine = FlowEngine.inMemory().open()) {
            new EngineMetrics(engine).bindTo(registry);
            assertThat(gauge("version")).isZero();

            engine.activate(FLOW);
            order(engine, 1);
            order(engine, 2);
            patiently().untilAsserted(() -> {
                assertThat(gauge("view.rows", "view", "book")).isEqualTo(2);
                assertThat(gauge("view.state", "view", "book", "state", "running"))
                        .isEqualTo(1);
                assertThat(rowsRead()).isEqualTo(2);
                assertThat(registry.get("lockstep.view.commit.latency").timer().count())
                        .isEqualTo(2);
            });

            // The new identity reads both rows again.
            engine.rebuild("book");
            patiently().until(() -> rowsRead() == 4);

            engine.retire("book");
            patiently()
                    .until(() -> registry.getMeters().stream()
                            .allMatch(meter -> meter.getId().getTag("view") == null));
            assertThat(gauge("source.up", "source", "default")).isEqualTo(1);
        }
        assertThat(registry.getMeters()).isEmpty();
    }

    @Test
    void aPrometheusRegistryGivesTheDocumentedNames() {
        PrometheusMeterRegistry prometheus = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        try (FlowEngine engine = FlowEngine.inMemory().open()) {
            new EngineMetrics(engine).bindTo(prometheus);
            engine.activate(FLOW);
            order(engine, 1);

            patiently()
                    .untilAsserted(() -> assertThat(prometheus.scrape())
                            .contains(
                                    "lockstep_view_revision{view=\"book\"} 1.0",
                                    "lockstep_view_input_rows_total{view=\"book\"} 1.0",
                                    "lockstep_view_busy_seconds_total{view=\"book\"}",
                                    "lockstep_view_commit_latency_seconds_bucket{view=\"book\",le=\"600.0\"} 1",
                                    "lockstep_sample_age_seconds "));
        }
    }

    @Test
    void tagsTellTwoEnginesApartAndAnInterruptedCallerDoesNoHarm() {
        try (FlowEngine busy = FlowEngine.inMemory().open();
                FlowEngine idle = FlowEngine.inMemory().open()) {
            busy.activate(FLOW);
            order(busy, 1);

            Thread.currentThread().interrupt();
            new EngineMetrics(busy, Tags.of("engine", "busy")).bindTo(registry);
            assertThat(Thread.interrupted()).isTrue();
            try (EngineMetrics metrics = new EngineMetrics(idle, Tags.of("engine", "idle"))) {
                metrics.bindTo(registry);
                assertThat(gauge("version", "engine", "idle")).isZero();
            }

            assertThat(registry.get("lockstep.version").gauges()).hasSize(1);
            assertThat(gauge("view.rows", "engine", "busy")).isEqualTo(1);
            order(busy, 2);
        }
    }
}
