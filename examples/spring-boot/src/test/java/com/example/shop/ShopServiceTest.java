package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.example.shop.SalesController.Region;
import com.example.shop.SalesController.Sales;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.kafka.consumer.KafkaViews;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.web.client.RestClient;

/** Runs the service between a real PostgreSQL and a real Kafka broker. */
class ShopServiceTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final ScratchDatabase database = ScratchPostgres.shared().createDatabase();
    private final EmbeddedKafkaBroker kafka = new EmbeddedKafkaKraftBroker(1, 1)
            .brokerProperties(Map.of(
                    "transaction.state.log.replication.factor", "1",
                    "transaction.state.log.min.isr", "1",
                    "transaction.state.log.num.partitions", "1"));

    @TempDir
    Path store;

    @BeforeEach
    void startServers() {
        kafka.afterPropertiesSet();
        database.execute("""
                CREATE TABLE orders (id serial PRIMARY KEY, region text NOT NULL, total numeric(8,2) NOT NULL, placed_at timestamptz NOT NULL);
                INSERT INTO orders VALUES (DEFAULT, 'NORTH', 9.99, '2024-03-01 10:00+01')""");
    }

    @AfterEach
    void stopBroker() {
        kafka.destroy();
    }

    @Test
    void itServesTheViewAndGoesOnAfterARestart() throws InterruptedException {
        Position published;
        try (ConfigurableApplicationContext service = start()) {
            RestClient http = clientOf(service);
            http.post()
                    .uri("/targets/NORTH")
                    .body(new BigDecimal("100.00"))
                    .retrieve()
                    .toBodilessEntity();

            assertThat(northOf(http)).isEqualTo(north(1, "9.99", "2024-03-01T09:00Z"));
            assertThat(get(http, "/actuator/health")).contains("\"UP\"");
            assertThat(get(http, "/actuator/metrics/lockstep.view.rows?tag=view:sales"))
                    .contains("\"value\":1.0");
            published = await().atMost(PATIENCE).until(this::newestInKafka, position -> position.revision() == 1);
        }
        database.execute("INSERT INTO orders VALUES (DEFAULT, 'NORTH', 5.01, '2024-03-02 08:30+00')");

        try (ConfigurableApplicationContext service = start();
                ViewReader topics = topics()) {
            Next.Delta delta = (Next.Delta) topics.next(published, PATIENCE);

            Sales expected = north(2, "15.00", "2024-03-02T08:30Z");
            assertThat(delta.changes())
                    .singleElement()
                    .satisfies(
                            change -> assertThat(change.after().as(Sales.class)).isEqualTo(expected));
            assertThat(clientOf(service).get().uri("/sales").retrieve().body(Sales[].class))
                    .containsExactly(expected);
        }
    }

    private ConfigurableApplicationContext start() throws InterruptedException {
        ConfigurableApplicationContext service = SpringApplication.run(
                ShopService.class,
                "--server.port=0",
                "--shop.store=" + store,
                "--shop.database=" + database.url(),
                "--shop.topics=" + topicsUrl());
        assertThat(service.getBean(FlowEngine.class).awaitReady(PATIENCE)).isTrue();
        return service;
    }

    private String topicsUrl() {
        return "kafka://" + kafka.getBrokersAsString() + "/shop";
    }

    private ViewReader topics() {
        return KafkaViews.reader(topicsUrl(), ShopService.VIEW, new Properties());
    }

    private Position newestInKafka() {
        try (ViewReader topics = topics();
                RelationalRevision revision = topics.newest(PATIENCE).orElseThrow()) {
            return revision.manifest().position();
        }
    }

    private static RestClient clientOf(ConfigurableApplicationContext service) {
        return RestClient.create("http://localhost:" + service.getEnvironment().getProperty("local.server.port"));
    }

    private static String get(RestClient http, String path) {
        return http.get().uri(path).retrieve().body(String.class);
    }

    private static Sales northOf(RestClient http) {
        return http.get().uri("/sales/NORTH").retrieve().body(Sales.class);
    }

    private static Sales north(long orders, String revenue, String lastOrder) {
        return new Sales(
                Region.NORTH,
                orders,
                new BigDecimal(revenue),
                OffsetDateTime.parse(lastOrder),
                new BigDecimal("100.00"));
    }
}
