package dev.lockstep.system.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.jdbc.PostgresSink;
import dev.lockstep.kafka.KafkaSink;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import dev.lockstep.system.events.KafkaSourceShop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A destination that takes the connection and never answers. */
class SilentSinkTest {
    @ParameterizedTest
    @ValueSource(strings = {"postgres://ann@127.0.0.1:%d/shop", "kafka://127.0.0.1:%d/shop"})
    void anAbortEndsTheLogin(String url) throws IOException {
        try (ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            String address = url.formatted(server.getLocalPort());
            SinkConnector sink =
                    (url.startsWith("kafka") ? KafkaSink.to(address, new Properties()) : PostgresSink.to(address));
            List<Runnable> aborts = new CopyOnWriteArrayList<>();
            CompletableFuture<Sink> opening = CompletableFuture.supplyAsync(
                    () -> sink.open(new SinkContext(UUID.randomUUID(), notice -> {}, aborts::add)));

            try (Socket client = server.accept()) {
                assertThat(client.getInputStream().read()).isNotNegative();
                Cli.patiently().until(() -> !aborts.isEmpty());
                aborts.get(aborts.size() - 1).run();

                assertThat(opening)
                        .failsWithin(Duration.ofMinutes(1))
                        .withThrowableThat()
                        .havingCause()
                        .isInstanceOfSatisfying(
                                LockstepException.class,
                                error -> assertThat(error.code()).isEqualTo(ErrorCode.SINK_UNAVAILABLE))
                        .havingRootCause()
                        .withMessageMatching("Socket closed|The AdminClient thread .*|.*AdminClient is closing.*");
            }
        }
    }

    @Test
    void aStopDoesNotWaitForTheLogin(@TempDir Path folder) throws IOException {
        Cli cli = new Cli(folder).withFlow(KafkaSourceShop.FLOW);
        Path events = Files.write(folder.resolve("events.jsonl"), KafkaSourceShop.RECORDS);
        Path patient = Files.writeString(folder.resolve("client.properties"), "default.api.timeout.ms=3600000");
        try (ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                Cli.Background engine = cli.follow(
                        events,
                        "--sink",
                        "kafka://127.0.0.1:" + server.getLocalPort() + "/shop",
                        "--kafka-config",
                        patient);
                Socket client = server.accept()) {
            assertThat(client.getInputStream().read()).isNotNegative();
            engine.stop().succeeded();
        }
    }
}
