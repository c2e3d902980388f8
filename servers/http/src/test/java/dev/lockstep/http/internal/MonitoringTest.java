package dev.lockstep.http.internal;

import static dev.lockstep.http.internal.Shop.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.source.SourceMonitor;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitoringTest {
    @TempDir
    Path folder;

    @Test
    void isAliveAtOnceAndReadyWithRevisionZero() {
        try (JettyServer server = JettyServer.listen(Shop.settings(AccessPolicy.LOOPBACK_ONLY), notice -> {})) {
            Client early = new Client(server.url());
            assertThat(early.get("/healthz").status()).isEqualTo(200);
            assertThat(early.get("/readyz").status()).isEqualTo(503);
            early.get("/metrics").isRefused(503, ErrorCode.SERVER_BUSY);
        }
        try (Shop shop = new Shop(folder, Shop.FLOW, Shop.settings(AccessPolicy.LOOPBACK_ONLY))) {
            Client client = shop.client();
            assertThat(client.get("/readyz").status()).isEqualTo(503);
            assertThat(client.status("book").toString()).contains("\"backfilling\"", "\"revision\":null");
            client.get("/api/rows?view=book").isRefused(503, ErrorCode.VIEW_NOT_READY);
            shop.snapshot();
            patiently().until(() -> client.get("/readyz").status() == 200);
        }
    }

    @Test
    void metricsShowWhichViewIsBehindAndByHowMuch() {
        try (Shop shop = Shop.open(folder, Shop.FLOW, Shop.settings(AccessPolicy.LOOPBACK_ONLY))) {
            shop.engine().run(core -> core.sinks().attach("away"));
            shop.command(views -> views.pause("revenue"));
            shop.insert("orders", "1", "north", "1").commitAt(Instant.now().minusSeconds(3600));
            shop.insert("orders", "2", "south", "1").commitAt(Instant.now().minusSeconds(70));
            shop.insert("salaries", "1", "1", "0").commitAt(Instant.now().minusSeconds(65));
            Map<String, Double> expected = Map.ofEntries(
                    Map.entry("lockstep_version", 4.0),
                    Map.entry("lockstep_view_state{state=\"running\",view=\"book\"}", 1.0),
                    Map.entry("lockstep_view_state{state=\"failed\",view=\"book\"}", 0.0),
                    Map.entry("lockstep_view_state{state=\"paused\",view=\"revenue\"}", 1.0),
                    Map.entry("lockstep_view_state{state=\"failed\",view=\"shares\"}", 1.0),
                    Map.entry("lockstep_view_revision{view=\"book\"}", 3.0),
                    Map.entry("lockstep_view_rows{view=\"book\"}", 2.0),
                    Map.entry("lockstep_view_input_rows_total{view=\"book\"}", 2.0),
                    Map.entry("lockstep_view_lag_versions{view=\"book\"}", 0.0),
                    Map.entry("lockstep_view_lag_seconds{view=\"book\"}", 0.0),
                    Map.entry("lockstep_view_lag_versions{view=\"revenue\"}", 3.0),
                    Map.entry("lockstep_view_lag_versions{view=\"shares\"}", 1.0),
                    Map.entry("lockstep_view_commit_latency_seconds_bucket{view=\"book\",le=\"60.0\"}", 0.0),
                    Map.entry("lockstep_view_commit_latency_seconds_bucket{view=\"book\",le=\"600.0\"}", 2.0),
                    Map.entry("lockstep_view_commit_latency_seconds_count{view=\"book\"}", 3.0),
                    Map.entry("lockstep_sink_lag_revisions{sink=\"away\",view=\"book\"}", 3.0));
            patiently().untilAsserted(() -> assertThat(shop.client().metrics()).containsAllEntriesOf(expected));

            Map<String, Double> metrics = shop.client().metrics();
            assertThat(metrics.get("lockstep_view_lag_seconds{view=\"revenue\"}"))
                    .isBetween(3600.0, 7200.0);
            assertThat(metrics.get("lockstep_source_log_bytes")).isPositive();

            shop.command(views -> views.retire("revenue"));
            patiently().until(() -> !shop.client().get("/metrics").body().contains("revenue"));
        }
    }

    @Test
    void aSourceThatIsDownIsNeitherReadyNorWithoutLag() {
        try (Shop shop = Shop.open(folder, Shop.FLOW, Shop.settings(AccessPolicy.LOOPBACK_ONLY))) {
            Client client = shop.client();
            shop.source().backlog(700, SourceMonitor.Unit.BYTES);
            patiently().until(() -> client.get("/readyz").status() == 200);
            assertThat(client.metrics()).containsEntry("lockstep_source_up{source=\"default\"}", 1.0);

            shop.source().down("connection refused");
            assertThat(client.get("/readyz").status()).isEqualTo(503);
            assertThat(client.get("/healthz").status()).isEqualTo(200);
            patiently()
                    .until(() ->
                            client.metrics().get("lockstep_source_last_contact_seconds{source=\"default\"}") > 0.5);
            assertThat(client.metrics())
                    .containsEntry("lockstep_source_up{source=\"default\"}", 0.0)
                    .containsEntry("lockstep_source_backlog_bytes{source=\"default\"}", 700.0);
            assertThat(client.metrics().get("lockstep_view_lag_seconds{view=\"book\"}"))
                    .isGreaterThan(0.5);
            assertThat(client.status("book").get("lag_seconds").asDouble()).isGreaterThan(0.5);
            assertThat(client.get("/api/status").json().at("/sources/0").toString())
                    .contains("\"source\":\"default\"", "\"up\":false", "\"backlog_bytes\":700");

            shop.source().up();
            assertThat(client.get("/readyz").status()).isEqualTo(200);
        }
    }

    @Test
    void thePlanHasEachOperatorsRowsAndState() {
        String flow = """
                CREATE TABLE orders (id int PRIMARY KEY, region text);
                CREATE TABLE regions (name text PRIMARY KEY, land text);
                CREATE MATERIALIZED VIEW lands AS
                SELECT land, count(*) FROM orders JOIN regions ON name = region WHERE id > 1 GROUP BY land
                """;
        try (Shop shop = Shop.open(folder, flow, Shop.settings(AccessPolicy.LOOPBACK_ONLY))) {
            shop.insert("regions", "north", "a").insert("regions", "south", "a");
            List.of("1", "2", "3", "4").forEach(id -> shop.insert("orders", id, "north"));
            shop.insert("orders", "5", "nowhere").commit();

            patiently().untilAsserted(() -> {
                JsonNode plan = shop.client().get("/api/plan?view=lands").json();
                JsonNode operators = plan.get("operators");
                assertThat(tree(operators, operators.size() - 1))
                        .isEqualTo("Aggregate 1 kept(Join 3 kept(Filter 4(Scan 5), Scan 2))");
                assertThat(plan.get("key").toString()).isEqualTo("[\"land\"]");
                assertThat(operators
                                .valueStream()
                                .mapToLong(
                                        operator -> operator.get("state_bytes").asLong())
                                .sum())
                        .isEqualTo(
                                shop.client().status("lands").get("state_bytes").asLong());
            });
        }
    }

    @Test
    void aSharedSubplanIsOneOperatorAndARecursionCountsAllRounds() {
        String flow = """
                CREATE TABLE edges (a int, b int, PRIMARY KEY (a, b));
                CREATE MATERIALIZED VIEW twins AS
                WITH fan AS (SELECT a, count(*) AS n FROM edges GROUP BY a) SELECT x.a, y.a AS b FROM fan x JOIN fan y USING (n);
                CREATE MATERIALIZED VIEW reached AS
                WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT b FROM r JOIN edges ON a = n) SELECT n FROM r
                """;
        try (Shop shop = Shop.open(folder, flow, Shop.settings(AccessPolicy.LOOPBACK_ONLY))) {
            shop.insert("edges", "1", "2")
                    .insert("edges", "2", "3")
                    .insert("edges", "3", "4")
                    .commit();

            patiently().untilAsserted(() -> {
                JsonNode twins =
                        shop.client().get("/api/plan?view=twins").json().get("operators");
                assertThat(tree(twins, twins.size() - 1))
                        .isEqualTo(
                                "Join 9 kept(Shared 3(Aggregate 3 kept(Scan 3)), Shared 3(Aggregate 3 kept(Scan 3)))");
                assertThat(twins.findValuesAsText("heading"))
                        .filteredOn(heading -> heading.startsWith("Scan"))
                        .hasSize(1);
                JsonNode reached =
                        shop.client().get("/api/plan?view=reached").json().get("operators");
                assertThat(tree(reached, reached.size() - 1)).startsWith("Recursive 4 kept(Join 3 kept(");
            });
        }
    }

    /** Without the projections, which the planner is free to place. */
    private static String tree(JsonNode operators, int index) {
        JsonNode operator = operators.get(index);
        String kind = operator.get("heading").asText().split(" ", -1)[0];
        String inputs = String.join(
                ", ",
                operator.get("inputs")
                        .valueStream()
                        .map(input -> tree(operators, input.asInt()))
                        .toList());
        return kind.equals("Project")
                ? inputs
                : kind + " " + operator.get("rows")
                        + (operator.get("state_bytes").asLong() > 0 ? " kept" : "")
                        + (inputs.isEmpty() ? "" : "(" + inputs + ")");
    }
}
