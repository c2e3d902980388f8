package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.flight.auth2.BearerCredentialWriter;
import org.apache.arrow.flight.grpc.CredentialCallOption;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlightCommandTest {
    private static final String TABLE = "CREATE TABLE sales (id int PRIMARY KEY, cents int);";
    private static final String VIEW = "CREATE MATERIALIZED VIEW takings AS SELECT sum(cents) AS cents FROM sales;";

    @TempDir
    Path folder;

    @Test
    void aRunServesItsViewsAndTablesUntilItStops() throws Exception {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        database.execute(TABLE + "INSERT INTO sales VALUES (1, 250), (2, 99);" + VIEW.replace("MATERIALIZED ", ""));
        Cli cli = new Cli(folder).withFlow(VIEW);
        int port;
        try (ServerSocket free = anyPort()) {
            port = free.getLocalPort();
        }
        String query = "SELECT t.cents - s.cents FROM takings t, sales s WHERE id = 2";
        Path tokens = folder.resolve("tokens.jsonl");
        String token = cli.call("token", "create", "ann", "--table", "sales", "--tokens", tokens)
                .out()
                .strip();
        CallOption ann = new CredentialCallOption(new BearerCredentialWriter(token));
        try (Cli.Background engine = cli.follow(
                        database.url(), "--flight", "127.0.0.1:" + port, "--tokens", tokens, "--query-rows", 2);
                BufferAllocator allocator = new RootAllocator();
                FlightClient client = FlightClient.builder(allocator, Location.forGrpcInsecure("127.0.0.1", port))
                        .build()) {
            cli.awaitRevision("takings", 0);
            try (FlightStream deltas =
                    client.getStream(new Ticket("{\"view\":\"takings\",\"after\":0}".getBytes(UTF_8)), ann)) {
                database.execute("INSERT INTO sales VALUES (3, 1)");
                assertThat(deltas.next()).isTrue();
                assertThat(deltas.getRoot().contentToTSVString())
                        .contains(
                                "{\"cents\":" + database.column("TABLE takings").get(0) + "}");

                assertThat(firstCell(client, ann, query))
                        .isEqualTo(database.column(query).get(0));
                assertThatThrownBy(() -> firstCell(client, ann, "TABLE sales")).hasMessageContaining("limit: 2 rows");

                assertThat(engine.stop().succeeded().err())
                        .contains("Serving Flight SQL at grpc+tcp://127.0.0.1:" + port);
                assertThatThrownBy(deltas::next).hasMessageStartingWith("ENGINE_STOPPED");
            }
        }
        cli.call("detach", "--source", database.url()).succeeded();
    }

    private static String firstCell(FlightClient client, CallOption token, String query) throws Exception {
        FlightInfo info = new FlightSqlClient(client).execute(query, token);
        try (FlightStream rows = client.getStream(info.getEndpoints().get(0).getTicket(), token)) {
            assertThat(rows.next()).isTrue();
            return rows.getRoot().getVector(0).getObject(0).toString();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "--flight-permits=0, --flight-permits must be above zero",
        "--flight-permits=many, is not an int",
        "--flight-permits=257, cannot be above --flight-tickets",
        "--flight-queue-time=0s, --flight-queue-time must be above zero",
        "--flight-queue-time=1h, --flight-queue-time cannot be above",
        "--flight-tickets=0, cannot be above --flight-tickets",
        "--flight-lease=0ms, --flight-lease must be above zero",
        "--flight-lease=5, is not a time",
        "--flight-lifetime=30s, --flight-lease cannot be above",
        "--flight-subscribers=-1, --flight-subscribers must be above zero",
        "--flight-discovery-batch=0, --flight-discovery-batch must be above zero",
        "--flight-discovery-max=255, cannot be above --flight-discovery-max",
        "--query-time=11min, --query-time cannot be above",
        "--query-rows=0, must be above zero"
    })
    void aLimitThatMakesNoSenseIsRefusedBeforeAnythingIsOpened(String option, String words) throws IOException {
        Cli cli = new Cli(folder).withFlow(TABLE + VIEW);
        assertThat(run(cli, "--flight=127.0.0.1:0", option)
                        .failedWith(ErrorCode.BAD_ARGUMENT)
                        .err())
                .contains(words)
                .doesNotContain("Serving");
        assertThat(cli.store()).doesNotExist();
    }

    @Test
    void theServerNeedsAnAddressThatIsFree() throws IOException {
        Cli cli = new Cli(folder).withFlow(TABLE + VIEW);
        run(cli, "--flight-permits=2").failedWith(ErrorCode.BAD_ARGUMENT);
        run(cli, "--flight=8815").failedWith(ErrorCode.BAD_ARGUMENT);
        try (ServerSocket taken = anyPort()) {
            run(cli, "--flight=127.0.0.1:" + taken.getLocalPort()).failedWith(ErrorCode.ADDRESS_UNAVAILABLE);
        }
    }

    @Test
    void aJvmWithoutArrowsFlagIsToldWhichItNeeds() throws IOException, InterruptedException {
        Cli cli = new Cli(folder).withFlow(TABLE + VIEW);

        Process run = cli.start("run", "run", cli.flow(), "--source=-", "--flight=127.0.0.1:0");

        assertThat(run.waitFor()).isEqualTo(2);
        assertThat(folder.resolve("run.err")).content().contains("--add-opens=java.base/java.nio=ALL-UNNAMED");
        assertThat(cli.store()).doesNotExist();
    }

    private static ServerSocket anyPort() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    private Cli.Result run(Cli cli, String... options) throws IOException {
        Path events = Files.writeString(folder.resolve("events.jsonl"), "");
        return cli.call(
                Stream.concat(Stream.of("run", cli.flow(), "--source", events, "--until-idle"), Stream.of(options))
                        .toArray());
    }
}
