package com.example.shop;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.ManualSource;
import dev.lockstep.core.metrics.EngineMetrics;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.Credentials;
import dev.lockstep.spi.source.SourceConnector;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** Makes the engine a bean, which Spring closes at shutdown, and gives its health and metrics to the actuator. */
@SpringBootApplication
@EnableConfigurationProperties(ShopProperties.class)
public class ShopService {
    static final String VIEW = "sales";

    private static final String FLOW = """
            CREATE MATERIALIZED VIEW sales AS
            SELECT region, count(*) AS order_count, sum(total) AS revenue, max(placed_at) AS last_order,
                   (SELECT amount FROM targets t WHERE t.region = o.region) AS target
            FROM orders o
            GROUP BY region""";

    public static void main(String[] arguments) {
        SpringApplication.run(ShopService.class, arguments);
    }

    @Bean
    FlowEngine engine(ShopProperties shop) {
        return FlowEngine.at(shop.store()).open();
    }

    /** A table that the service itself writes, beside those of the database. */
    @Bean
    ManualSource targets(FlowEngine engine) {
        return engine.manualSource(
                "targets", "CREATE TABLE targets (region text PRIMARY KEY, amount numeric(12,2), set_at timestamptz)");
    }

    /** Each call does nothing new after a restart, so the service makes them all at every start. */
    @Bean
    ApplicationRunner follow(FlowEngine engine, ShopProperties shop) {
        String password = shop.password();
        ConnectorOptions login = password == null
                ? ConnectorOptions.none()
                : ConnectorOptions.none().withCredentials(() -> Credentials.ofPassword(password));
        return arguments -> {
            engine.attach("database", SourceConnector.of(shop.database(), login), "");
            engine.activate(FLOW);
            if (shop.topics() != null) {
                engine.publishTo(shop.topics());
            }
        };
    }

    @Bean
    EngineMetrics engineMetrics(FlowEngine engine) {
        return new EngineMetrics(engine);
    }

    @Bean
    HealthIndicator lockstep(FlowEngine engine) {
        return () -> (engine.health().isReady() ? Health.up() : Health.outOfService()).build();
    }
}
