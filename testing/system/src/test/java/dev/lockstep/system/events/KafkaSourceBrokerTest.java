package dev.lockstep.system.events;

import static dev.lockstep.system.events.KafkaSourceShop.TOLD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.kafka.source.KafkaSource;
import dev.lockstep.spi.ConnectorContext;
import dev.lockstep.spi.internal.source.SourceRunner;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A broker of the test's own, which has ACLs and is at last killed. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class KafkaSourceBrokerTest {
    private static final ScratchKafka KAFKA = ScratchKafka.start(Map.of(
            "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "allow.everyone.if.no.acl.found", "true"));

    private final KafkaSourceShop shop = new KafkaSourceShop(KAFKA, 1);
    private Cli cli;

    @BeforeEach
    void fillTopics(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow(KafkaSourceShop.FLOW);
        shop.send(0, 14);
        shop.close();
    }

    @AfterAll
    static void stopBroker() {
        KAFKA.close();
    }

    @Order(1)
    @ParameterizedTest
    @ValueSource(strings = {"order_items", "transaction"})
    void aTopicThatAnAclHidesDoesNotCountAsEmpty(String name) throws Exception {
        String topic = shop.topic(name);
        try (Admin admin = KAFKA.admin()) {
            admin.createAcls(List.of(new AclBinding(
                            new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
                            new AccessControlEntry("User:ANONYMOUS", "*", AclOperation.ALL, AclPermissionType.DENY))))
                    .all()
                    .get();
            Cli.patiently().until(() -> !admin.listTopics().names().get().contains(topic));
        }

        assertThat(cli.call("run", cli.flow(), "--source", shop.url(), "--until-idle", TOLD)
                        .failedWith(ErrorCode.CONNECTOR_SETUP)
                        .err())
                .contains("an ACL hides topic " + topic);
    }

    @Order(2)
    @Test
    void aDeadBrokerReadsAsDown() {
        Properties connector = new Properties();
        connector.setProperty("skipped.operations", "none");
        Settings settings = Settings.inline(16 << 20, Clock.systemUTC(), notice -> {});
        try (LiveEngine engine = LiveEngine.open(cli.store(), settings, Engine::openOrCreate);
                Source source = KafkaSource.of(shop.url(), new Properties(), connector)
                        .open(ConnectorContext.of(notice -> {}, Clock.systemUTC()))) {
            engine.run(core -> core.lifecycle()
                    .run(Flow.parse(KafkaSourceShop.FLOW, "shop.sql"), SourceAccess.of(Optional.empty()), false));
            SourceMonitor monitor = engine.sourceContext().monitor();
            CompletableFuture<Void> running = CompletableFuture.runAsync(
                    () -> SourceRunner.run(source, engine.sourceContext(), false), task -> new Thread(task).start());
            try {
                cli.awaitRevision("revenue", 2);
                Cli.patiently().untilAsserted(() -> {
                    assertThat(monitor.read().isUp()).isTrue();
                    assertThat(monitor.read().backlog())
                            .contains(new SourceMonitor.Backlog(0, SourceMonitor.Unit.RECORDS));
                });

                KAFKA.kill();
                Cli.patiently()
                        .atMost(Duration.ofSeconds(15))
                        .until(() -> !monitor.read().isUp());
                assertThat(monitor.read().problem()).contains("no Kafka broker answers");
            } finally {
                source.stop();
                running.join();
            }
        }
    }
}
