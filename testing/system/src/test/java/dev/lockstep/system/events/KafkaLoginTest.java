package dev.lockstep.system.events;

import static dev.lockstep.system.events.KafkaSourceShop.FLOW;
import static dev.lockstep.system.events.KafkaSourceShop.RECORDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Json;
import dev.lockstep.core.FlowDefinition;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.kafka.consumer.KafkaViews;
import dev.lockstep.revisions.Replica;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.Credentials;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A broker that asks for a SASL login, which comes from a file of client properties or from code. */
class KafkaLoginTest {
    private static final String PASSWORD = "sesame";
    private static final String WRONG_PASSWORD = "hunter2";
    private static final ScratchKafka KAFKA = ScratchKafka.startWithPassword(PASSWORD);
    private static final String SINK = "kafka://" + KAFKA.bootstrap() + "/views";

    private Cli cli;

    @BeforeEach
    void writeFlow(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow(FLOW);
    }

    @BeforeAll
    static void addScramUser() throws Exception {
        try (Admin admin = KAFKA.admin()) {
            ScramCredentialInfo hash = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
            admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion("ann", hash, PASSWORD)))
                    .all()
                    .get();
            Cli.patiently()
                    .until(() ->
                            admin.describeUserScramCredentials().users().get().contains("ann"));
        }
    }

    @AfterAll
    static void stopBroker() {
        KAFKA.close();
    }

    private static Properties login(String password) {
        Properties login = new Properties();
        login.putAll(ScratchKafka.plainLogin(password));
        return login;
    }

    private Cli.Result run(String password, Object source, String... options) throws IOException {
        Path file = cli.folder().resolve("client.properties");
        try (Writer text = Files.newBufferedWriter(file)) {
            login(password).store(text, null);
        }
        return cli.call(Stream.concat(
                        Stream.of(
                                "run",
                                cli.flow(),
                                "--source",
                                source,
                                "--until-idle",
                                "--kafka-config",
                                file,
                                KafkaSourceShop.TOLD),
                        Stream.of(options))
                .toArray());
    }

    @Test
    void oneFileServesTheSourceAndTheSink() throws IOException {
        try (KafkaSourceShop shop = new KafkaSourceShop(KAFKA, 2)) {
            shop.send(0, 14);
            run(PASSWORD, shop.url(), "--sink", SINK).succeeded();
        }

        try (ViewReader reader = KafkaViews.reader(SINK, "revenue", login(PASSWORD))) {
            Replica replica = new Replica(reader);
            Cli.patiently().untilAsserted(() -> {
                replica.advance(Duration.ZERO);
                assertThat(replica.rows())
                        .map(row -> Json.object(row.toJson()))
                        .isNotEmpty()
                        .containsExactlyInAnyOrderElementsOf(cli.jsonLines("show", "revenue"));
            });
        }
    }

    @Test
    void theSourceAsksForCredentialsFromCodeAtEachConnection() {
        AtomicReference<String> password = new AtomicReference<>(WRONG_PASSWORD);
        Properties client = new Properties();
        client.setProperty("security.protocol", "SASL_PLAINTEXT");
        ConnectorOptions options = ConnectorOptions.none()
                .withProperties(Map.of("skipped.operations", "none"))
                .withClientProperties(client)
                .withCredentials(() -> Credentials.of("ann", password.get()));
        try (KafkaSourceShop shop = new KafkaSourceShop(KAFKA, 1)) {
            shop.send(0, 14);
            SourceConnector topics = SourceConnector.of(shop.url(), options);

            assertThatThrownBy(() -> catchUp(topics))
                    .hasMessageContaining("Authentication failed")
                    .hasMessageNotContaining(WRONG_PASSWORD);
            password.set(PASSWORD);
            catchUp(topics);
        }

        assertThat(cli.revisions("revenue")).hasSize(3);
    }

    private void catchUp(SourceConnector topics) {
        try (FlowEngine engine = FlowEngine.at(cli.store())
                .notices(sentence -> {})
                .follow(topics, FlowDefinition.read(cli.flow()))
                .build()) {
            engine.runUntilIdle();
        }
    }

    @Test
    void theSourceTellsOfAWrongPasswordAndDoesNotQuoteIt() throws IOException {
        Cli.Result result = run(WRONG_PASSWORD, "kafka://" + KAFKA.bootstrap() + "/shop");

        assertThat(result.failedWith(ErrorCode.CONNECTOR_SETUP).err())
                .contains("Authentication failed")
                .doesNotContain(WRONG_PASSWORD);
    }

    @Test
    void soDoesTheSink() throws IOException {
        Path events = Files.write(cli.folder().resolve("events.jsonl"), RECORDS);

        Cli.Result result = run(WRONG_PASSWORD, events, "--sink", SINK);

        assertThat(result.failedWith(ErrorCode.SINK_REFUSED).err())
                .contains("Authentication failed")
                .doesNotContain(WRONG_PASSWORD);
    }

    @Test
    void soDoesTheConsumer() {
        try (ViewReader reader = KafkaViews.reader(SINK, "revenue", login(WRONG_PASSWORD))) {
            assertThatThrownBy(() -> reader.newest(Duration.ZERO))
                    .isInstanceOfSatisfying(
                            LockstepException.class,
                            error -> assertThat(error.report())
                                    .contains("DELTA_TOPIC_REFUSED", "Authentication failed")
                                    .doesNotContain(WRONG_PASSWORD));
        }
    }

    @Test
    void theSinkAndTheConsumerTakeCredentialsFromCode() {
        Properties client = new Properties();
        client.setProperty("security.protocol", "SASL_PLAINTEXT");
        ConnectorOptions options = ConnectorOptions.none()
                .withClientProperties(client)
                .withCredentials(() -> Credentials.of("ann", PASSWORD));
        String url = "kafka://" + KAFKA.bootstrap() + "/from-code";
        try (FlowEngine engine = FlowEngine.inMemory().open();
                ViewReader reader = KafkaViews.reader(url, "total", options)) {
            engine.activate("CREATE TABLE t (n int); CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM t");
            engine.manualSource();
            engine.publishTo(SinkConnector.of(url, options));

            Replica replica = new Replica(reader);
            assertThat(replica.advance(Duration.ofMinutes(1))).isTrue();
            assertThat(replica.rows()).map(row -> row.getInt("count")).containsExactly(0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"PLAIN", "SCRAM-SHA-256"})
    void aSupplierThatThrowsIsAnOutage(String mechanism) throws Exception {
        FailingSupplier ofSource = new FailingSupplier();
        FailingSupplier ofSink = new FailingSupplier();
        String url = "kafka://" + KAFKA.bootstrap() + "/outage-" + mechanism;
        try (KafkaSourceShop shop = new KafkaSourceShop(KAFKA, 1)) {
            shop.send(0, 14);
            ConnectorOptions sourceOptions =
                    options(mechanism, ofSource).withProperties(Map.of("skipped.operations", "none"));
            try (FlowEngine engine =
                    FlowEngine.inMemory().notices(sentence -> {}).open()) {
                engine.activate(FLOW);
                CompletableFuture<Object> end = CompletableFuture.anyOf(
                        engine.attach(shop.url(), sourceOptions).ended().toCompletableFuture(),
                        engine.publishTo(url, options(mechanism, ofSink))
                                .ended()
                                .toCompletableFuture());
                awaitPublished(url, 2, end);

                ofSource.isDown = true;
                ofSink.isDown = true;
                KAFKA.kill();
                KAFKA.restart();
                shop.send(14, RECORDS.size());
                Cli.patiently().until(() -> end.isDone() || (ofSource.failures.get() > 2 && ofSink.failures.get() > 2));
                ofSource.isDown = false;
                ofSink.isDown = false;

                awaitPublished(url, 3, end);
            }
        }
    }

    @Test
    void theConsumerReportsASupplierThatThrowsAsAnOutage() {
        FailingSupplier supplier = new FailingSupplier();
        supplier.isDown = true;
        try (ViewReader reader = KafkaViews.reader(SINK, "revenue", options("SCRAM-SHA-256", supplier))) {
            assertThatThrownBy(() -> reader.newest(Duration.ZERO))
                    .isInstanceOfSatisfying(
                            LockstepException.class,
                            error -> assertThat(error.report())
                                    .contains("SOURCE_UNAVAILABLE")
                                    .doesNotContain(PASSWORD));
        }
    }

    private static ConnectorOptions options(String mechanism, Supplier<Credentials> credentials) {
        Properties client = new Properties();
        client.setProperty("security.protocol", "SASL_PLAINTEXT");
        client.setProperty("sasl.mechanism", mechanism);
        client.setProperty("request.timeout.ms", "2000");
        client.setProperty("default.api.timeout.ms", "2000");
        return ConnectorOptions.none().withClientProperties(client).withCredentials(credentials);
    }

    private static void awaitPublished(String url, long revision, CompletableFuture<?> end) {
        try (ViewReader reader = KafkaViews.reader(url, "revenue", login(PASSWORD))) {
            Cli.patiently()
                    .until(() -> end.isDone()
                            || reader.newest(Duration.ofMillis(100))
                                    .filter(newest -> newest.manifest().revision() >= revision)
                                    .isPresent());
        }
        assertThat(end).isNotDone();
    }

    /** Stands for a store of secrets that can be down. */
    private static final class FailingSupplier implements Supplier<Credentials> {
        private final AtomicInteger failures = new AtomicInteger();
        private volatile boolean isDown;

        @Override
        public Credentials get() {
            if (isDown) {
                failures.incrementAndGet();
                throw new IllegalStateException("cannot renew " + PASSWORD);
            }
            return Credentials.of("ann", PASSWORD);
        }
    }
}
