package dev.lockstep.flight.internal;

import static dev.lockstep.flight.internal.Served.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Any;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.arrow.flight.impl.Flight;
import org.apache.arrow.flight.impl.FlightServiceGrpc;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandPreparedStatementQuery;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clients that begin to bind parameters, and never finish. */
class UploadsTest {
    private static final Duration LONG = Duration.ofMinutes(5);

    private final List<String> ends = new CopyOnWriteArrayList<>();
    private Served served;

    @BeforeEach
    void open(@TempDir Path folder) {
        served = new Served(folder, "CREATE TABLE a (id int); CREATE MATERIALIZED VIEW v AS TABLE a;")
                .insert("a", 7)
                .commit();
    }

    @AfterEach
    void close() {
        served.close();
    }

    /** Every other one does not even say what it is for. */
    private void begin(int uploads) {
        for (int number = 0; number < uploads; number++) {
            ClientCall<Flight.FlightData, Flight.PutResult> call =
                    served.channel().newCall(FlightServiceGrpc.getDoPutMethod(), CallOptions.DEFAULT);
            call.start(
                    new ClientCall.Listener<>() {
                        @Override
                        public void onClose(Status status, Metadata trailers) {
                            ends.add(String.valueOf(status.getDescription()).split(":", -1)[0]);
                        }
                    },
                    new Metadata());
            if (number % 2 == 0) {
                Any command = Any.pack(CommandPreparedStatementQuery.newBuilder()
                        .setPreparedStatementHandle(
                                StatementHandle.of("SELECT $1").encode())
                        .build());
                call.sendMessage(Flight.FlightData.newBuilder()
                        .setFlightDescriptor(Flight.FlightDescriptor.newBuilder()
                                .setType(Flight.FlightDescriptor.DescriptorType.CMD)
                                .setCmd(command.toByteString()))
                        .build());
            }
        }
    }

    private static long waitingThreads() {
        return Thread.getAllStackTraces().values().stream()
                .filter(stack ->
                        Stream.of(stack).anyMatch(frame -> frame.getMethodName().contains("doPutCustom")))
                .count();
    }

    private void assertBinds() {
        try (FlightSqlClient.PreparedStatement statement = served.sql().prepare("SELECT id + $1 FROM v");
                IntVector value = new IntVector("value", served.allocator())) {
            value.setSafe(0, 1);
            VectorSchemaRoot values = VectorSchemaRoot.of(value);
            values.setRowCount(1);
            statement.setParameters(values);
            assertThat(served.rows(statement.execute())).containsExactly("8");
        }
    }

    @Test
    void theyAreBoundedTakeNoPermitAndEndWithTheirClient() {
        served.serve(Served.limits(1, LONG, LONG, LONG)).connect();
        begin(100);
        patiently()
                .until(() -> ends.size() == 100 - UploadLimiter.MAX_OPEN && waitingThreads() == UploadLimiter.MAX_OPEN);
        assertThat(ends).containsOnly("SERVER_BUSY");
        assertThat(served.query("TABLE v")).containsExactly("7");

        served.dropLastClient();
        patiently().until(() -> waitingThreads() == 0);
        assertBinds();
    }

    @Test
    void theyEndWithTheLease() {
        served.serve(Served.limits(1, LONG, Duration.ofSeconds(2), LONG));
        begin(UploadLimiter.MAX_OPEN);
        patiently().until(() -> ends.size() == UploadLimiter.MAX_OPEN && waitingThreads() == 0);
        assertThat(ends).containsOnly("LEASE_EXPIRED");
        assertBinds();
    }
}
