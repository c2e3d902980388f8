package dev.lockstep.core;

import static dev.lockstep.core.FlowEngineTest.ORDERS;
import static dev.lockstep.core.FlowEngineTest.errorOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.store.StoreFolder;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class OtherReleaseTest {
    @Test
    @Timeout(60)
    void aClientSaysThatTheRunningEngineIsOfAnotherRelease(@TempDir Path store) throws IOException {
        try (FlowEngine engine = FlowEngine.at(store).notices(notice -> {}).open()) {
            engine.activate(ORDERS + "; CREATE MATERIALIZED VIEW ids AS SELECT id FROM orders");
        }
        Path socket = Files.createDirectories(new StoreFolder(store).control()).resolve("socket");
        List<String> notices = new CopyOnWriteArrayList<>();
        StoreClient client = StoreClient.at(store).withNotices(notices::add);
        FlowDefinition large = FlowDefinition.of("-- a line of a large dump\n".repeat(40_000) + ORDERS);

        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(UnixDomainSocketAddress.of(socket));
            new Thread(() -> refuseAll(server)).start();

            assertThat(client.status().views()).isNotEmpty();
            assertThat(notices).singleElement().asString().contains("different releases");
            assertThat(errorOf(() -> client.activate(large))).hasMessageContaining("different releases");
        }
    }

    /** As an engine does that speaks another protocol, it answers each few bytes that it cannot read with an error. */
    private static void refuseAll(ServerSocketChannel server) {
        while (server.isOpen()) {
            try (SocketChannel caller = server.accept()) {
                while (caller.read(ByteBuffer.allocate(Integer.BYTES)) > 0) {
                    caller.write(ByteBuffer.allocate(100).putInt(0, 96));
                }
            } catch (IOException e) {
                // The caller has gone, or the test has ended.
            }
        }
    }
}
