package dev.lockstep.cli;

import static dev.lockstep.cli.Cli.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpCommandsTest {
    private final HttpClient client = HttpClient.newHttpClient();
    private Cli cli;
    private String address;
    private String token = "none";

    @BeforeEach
    void findAPort(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW total AS SELECT sum(cents) FROM orders");
        try (ServerSocket probe = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            address = "127.0.0.1:" + probe.getLocalPort();
        }
    }

    @Test
    void aRunServesItsViewsAndTellsOfItsSlotAndSink() throws Exception {
        ScratchDatabase shop = ScratchPostgres.shared().createDatabase();
        ScratchDatabase reports = ScratchPostgres.shared().createDatabase();
        shop.execute("CREATE TABLE orders (id int PRIMARY KEY, cents int)");
        Path tokens = cli.folder().resolve("tokens.jsonl");
        token = cli.call("token", "create", "ann", "--table", "*", "--tokens", tokens)
                .out()
                .strip();

        try (Cli.Background run =
                cli.follow(shop.url(), "--http", address, "--tokens", tokens, "--sink", reports.url())) {
            patiently().until(() -> get("/readyz").equals("ready\n"));
            shop.execute("INSERT INTO orders VALUES (1, 250), (2, 60)");
            patiently()
                    .untilAsserted(() -> assertThat(get("/metrics"))
                            .contains("lockstep_view_revision{view=\"total\"} 1.0")
                            .containsPattern("lockstep_slot_bytes [1-9]")
                            .containsPattern("lockstep_sink_lag_revisions\\{sink=\".+\",view=\"total\"} 0.0"));
            assertThat(get("/api/rows?view=total")).contains("\"rows\":[{\"sum\":310}]");
            token = "none";
            assertThat(get("/api/rows?view=total")).contains("TOKEN_REFUSED");
            assertThat(run.stop().succeeded().err()).contains("Serving http://" + address + "/");
        } finally {
            cli.call("detach", "--source", shop.url());
        }
    }

    @Test
    void aSourceThatIsDownShowsAndItsSlotsFigureStays() throws Exception {
        ScratchPostgres server = ScratchPostgres.start(Map.of());
        ScratchDatabase shop = server.createDatabase();
        shop.execute("CREATE TABLE orders (id int PRIMARY KEY, cents int)");
        try (Cli.Background run = cli.follow(shop.url(), "--http", address)) {
            try (server) {
                patiently()
                        .untilAsserted(() -> assertThat(get("/metrics"))
                                .contains(
                                        "lockstep_source_up{source=\"default\"} 1.0",
                                        "lockstep_source_backlog_bytes",
                                        "lockstep_slot_bytes"));
            }
            // By that age the slot has been asked for in vain.
            patiently()
                    .untilAsserted(() -> assertThat(get("/metrics"))
                            .contains("lockstep_source_up{source=\"default\"} 0.0", "lockstep_slot_bytes")
                            .containsPattern("lockstep_slot_age_seconds ([5-9]|\\d\\d+)\\."));
            assertThat(get("/readyz")).isEqualTo("not ready\n");
            assertThat(get("/healthz")).isEqualTo("ok\n");
            run.stop().succeeded();
        }
    }

    @Test
    void theDemoKeepsTrading() throws Exception {
        try (Cli.Background demo = cli.inBackground("demo", "--http", address)) {
            patiently()
                    .ignoreExceptions()
                    .until(() -> get("/api/rows?view=market_share&revision=5").contains("percent"));
            assertThat(demo.stop().succeeded().err()).doesNotContain("failed");
        }
    }

    /** The address beyond loopback is refused before anything is bound. */
    @ParameterizedTest
    @CsvSource({
        "--http=0.0.0.0:0, --replace, ADDRESS_UNPROTECTED",
        "--http=8080, --replace, BAD_ARGUMENT",
        "--http=127.0.0.1:0, --http-origin=*, BAD_ARGUMENT",
        "--http=127.0.0.1:0, --http-host=a:80, BAD_ARGUMENT",
        "--http=127.0.0.1:0, --tokens=missing, FILE_UNREADABLE",
        "--http-host=a, --replace, BAD_ARGUMENT",
        "--insecure, --replace, BAD_ARGUMENT"
    })
    void aRefusedServerLeavesNoStore(String option, String another, ErrorCode code) {
        cli.call("run", cli.flow(), "--source", "-", option, another).failedWith(code);
        assertThat(cli.store()).doesNotExist();
    }

    private String get(String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + address + path))
                .header("Authorization", "Bearer " + token)
                .build();
        return client.send(request, HttpResponse.BodyHandlers.ofString()).body();
    }
}
