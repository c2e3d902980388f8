package dev.lockstep.mysql.source.internal.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import io.debezium.config.Configuration;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that has no login cached asks for the password itself. A real one does so at moments that a test cannot choose. */
class PasswordProtectionTest {
    private static final String GREETING = "\n9.6.0\0" + "\1\0\0\0" + "12345678\0" + "\0\202" + "\41" + "\2\0" + "\10\0"
            + "\25" + "\0".repeat(10) + "123456789012\0" + "caching_sha2_password\0";
    private static final String FULL_LOGIN_NEEDED = "\1\4";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theStreamAsksForAKeyOnlyIfTheUrlAllowsIt(boolean isAllowed) throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture<byte[]> answer = CompletableFuture.supplyAsync(() -> demandPassword(server));
            MySqlAddress address = MySqlAddress.parse("mysql://ann@127.0.0.1:" + server.getLocalPort()
                    + "/shop?sslmode=disable&allowPublicKeyRetrieval=" + isAllowed);
            BinaryLogClient client = new BinaryLogClient(address.host(), address.port(), "ann", "secret");
            BinlogConnectorSettings.protectPassword(
                    client,
                    Configuration.from(BinlogConnectorSettings.of(
                            address, ServerProduct.MYSQL, new BinlogPosition("", 0, 4, "log.1"))));

            assertThatThrownBy(client::connect).isInstanceOf(IOException.class);
            assertThat(answer.join()).isEqualTo(isAllowed ? new byte[] {1, 0, 0, 3, 2} : new byte[0]);
        }
    }

    private static byte[] demandPassword(ServerSocket server) {
        try (Socket client = server.accept()) {
            InputStream in = client.getInputStream();
            send(client, 0, GREETING);
            in.skipNBytes(in.readNBytes(4)[0] & 0xFF);
            send(client, 2, FULL_LOGIN_NEEDED);
            return in.readNBytes(5);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void send(Socket client, int number, String packet) throws IOException {
        client.getOutputStream().write(new byte[] {(byte) packet.length(), 0, 0, (byte) number});
        client.getOutputStream().write(packet.getBytes(StandardCharsets.ISO_8859_1));
    }
}
