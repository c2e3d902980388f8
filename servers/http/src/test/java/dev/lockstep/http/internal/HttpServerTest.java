package dev.lockstep.http.internal;

import static dev.lockstep.http.internal.Shop.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.access.Access;
import dev.lockstep.access.TokenStore;
import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.Transaction;
import dev.lockstep.core.metrics.EngineMetrics;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.http.HttpServer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server as an embedding program uses it. */
class HttpServerTest {
    @TempDir
    Path folder;

    private static FlowEngine engineWithOrder(int id) {
        FlowEngine engine = FlowEngine.inMemory().open();
        engine.activate(Shop.FLOW);
        try (Transaction order = engine.manualSource().begin()) {
            order.insert("orders", id, "north", 5).commit("first");
        }
        return engine;
    }

    @Test
    void servesOneEngineAfterAnother() {
        try (HttpServer server = HttpServer.at("127.0.0.1:0").open()) {
            Client client = new Client(server.url());
            for (int id = 1; id <= 2; id++) {
                try (FlowEngine engine = engineWithOrder(id)) {
                    server.serve(engine);
                    patiently().until(() -> client.get("/readyz").status() == 200);
                    assertThat(client.get("/api/rows?view=book").body())
                            .contains("\"rows\":[{\"id\":" + id + ",\"region\":\"north\",\"total\":5}]");
                }
                assertThat(client.get("/readyz").status()).isEqualTo(503);
                client.get("/api/rows?view=book").isRefused(503, ErrorCode.ENGINE_STOPPED);
            }
        }
    }

    @Test
    void itsAccessGuardsIt() {
        Path file = folder.resolve("tokens.jsonl");
        String token = TokenStore.in(file).create("ann", List.of("orders"));
        try (FlowEngine engine = engineWithOrder(1);
                HttpServer server = HttpServer.at("127.0.0.1:0")
                        .access(Access.loopbackOnly().withTokens(file))
                        .open()) {
            server.serve(engine);
            Client anonymous = new Client(server.url());

            anonymous.get("/api/rows?view=book").isRefused(401, ErrorCode.TOKEN_REFUSED);
            assertThat(anonymous.as(token).get("/metrics").body())
                    .contains("view=\"book\"")
                    .doesNotContain("shares");
        }
    }

    /** The scrape passes the engine's buckets on as they are, and the binder has to feed a timer. */
    @Test
    void aProgramsOwnRegistryGetsTheSameSeriesAndTheSameHistogram() {
        try (Shop shop = Shop.open(folder, Shop.FLOW, Shop.settings(AccessPolicy.LOOPBACK_ONLY))) {
            PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
            new EngineMetrics(shop.flowEngine()).bindTo(registry);
            for (int age : List.of(3600, 70, 90, 5, 0)) {
                shop.insert("orders", Integer.toString(age), "north", "1")
                        .commitAt(Instant.now().minusSeconds(age));
            }

            patiently().untilAsserted(() -> {
                Map<String, Double> served = ofLockstep(shop.client().metrics());
                Map<String, Double> bound = ofLockstep(Client.metricsIn(registry.scrape()));
                assertThat(served).containsEntry("lockstep_view_commit_latency_seconds_count{view=\"book\"}", 5.0);
                assertThat(bound.keySet()).isEqualTo(served.keySet());
                served.forEach((series, value) -> {
                    if (series.contains("latency") || series.contains("_total")) {
                        assertThat(bound.get(series)).as(series).isCloseTo(value, Offset.offset(1e-6));
                    }
                });
            });
        }
    }

    /** Micrometer gives each timer a maximum too. */
    private static Map<String, Double> ofLockstep(Map<String, Double> metrics) {
        return metrics.entrySet().stream()
                .filter(series -> series.getKey().startsWith("lockstep_")
                        && !series.getKey().contains("_max{"))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
