package dev.lockstep.flight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.Transaction;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

/** The server as an embedding program uses it. */
class FlightSqlServerTest {
    @Test
    void servesAnEngineUntilThatIsClosed() throws Exception {
        try (FlightSqlServer server = FlightSqlServer.at("127.0.0.1:0").open()) {
            try (FlowEngine engine = FlowEngine.inMemory().open()) {
                engine.activate("""
                        CREATE TABLE orders (id int PRIMARY KEY);
                        CREATE MATERIALIZED VIEW total AS SELECT sum(id) FROM orders""");
                try (Transaction orders = engine.manualSource().begin()) {
                    orders.insert("orders", 4).insert("orders", 5).commit("first");
                }
                server.serve(engine);

                String url = "jdbc:arrow-flight-sql://127.0.0.1:" + server.url().getPort() + "?useEncryption=false";
                try (Connection connection = DriverManager.getConnection(url);
                        Statement statement = connection.createStatement();
                        ResultSet total = statement.executeQuery("SELECT sum FROM total")) {
                    assertThat(total.next()).isTrue();
                    assertThat(total.getLong(1)).isEqualTo(9);
                }
                assertThatThrownBy(() -> server.serve(engine)).isInstanceOf(IllegalStateException.class);
            }

            assertThatThrownBy(() -> new Socket(
                                    InetAddress.getLoopbackAddress(),
                                    server.url().getPort())
                            .close())
                    .isInstanceOf(ConnectException.class);
        }
    }

    @Test
    void limitsThatContradictEachOtherAreRefusedAtOnce() {
        assertThatThrownBy(() ->
                        FlightSqlServer.at("127.0.0.1:0").permits(9).tickets(8).open())
                .isInstanceOfSatisfying(
                        LockstepException.class,
                        error -> assertThat(error.code()).isEqualTo(ErrorCode.BAD_ARGUMENT));
    }
}
