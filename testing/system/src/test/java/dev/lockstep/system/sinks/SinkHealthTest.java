package dev.lockstep.system.sinks;

import static dev.lockstep.cli.Cli.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Bank;
import dev.lockstep.cli.Cli;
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
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A running engine whose sink refuses one view, or is down. */
class SinkHealthTest {
    private final HttpClient client = HttpClient.newHttpClient();
    private final Bank bank = new Bank(0);
    private final ScratchDatabase source = bank.database();
    private final ScratchDatabase reports = ScratchPostgres.shared().createDatabase();
    private Cli.Background engine;
    private String address;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        source.execute("CREATE TABLE notes (id int PRIMARY KEY, body text); INSERT INTO notes VALUES (1, 'a')");
        reports.execute("""
                DO $$ BEGIN
                    IF current_setting('transaction_timeout', true) IS NOT NULL THEN
                        EXECUTE format('ALTER DATABASE %I SET transaction_timeout = 1000', current_database());
                    END IF;
                END $$""");
        try (ServerSocket probe = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            address = "127.0.0.1:" + probe.getLocalPort();
        }
        engine = new Cli(folder).withFlow("""
                CREATE MATERIALIZED VIEW bodies AS TABLE notes;
                CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM notes;""").follow(source.url(), "--sink", reports.url(), "--http", address);
        awaitStates("bodies running", "total running");
    }

    @AfterEach
    void end() {
        engine.stop().succeeded();
        bank.close();
    }

    private void awaitStates(String... states) {
        patiently()
                .ignoreExceptions()
                .until(() -> reports.column("SELECT view || ' ' || state FROM lockstep._lockstep_positions ORDER BY 1")
                        .equals(List.of(states)));
    }

    private void awaitCopy(String table, String query) {
        patiently()
                .untilAsserted(() -> assertThat(reports.column("SELECT t::text FROM lockstep." + table + " t"))
                        .containsExactlyInAnyOrderElementsOf(source.column("SELECT t::text FROM (" + query + ") t")));
    }

    private void awaitMetric(String pattern) {
        patiently().untilAsserted(() -> assertThat(get("/metrics")).containsPattern("(?m)^lockstep_" + pattern));
    }

    private String get(String path) throws IOException, InterruptedException {
        return client.send(
                        HttpRequest.newBuilder(URI.create("http://" + address + path))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .body();
    }

    @Test
    void aRowThatTheTableRefusesStopsOnlyThatTableAndOnlyWhileItIsThere() throws Exception {
        reports.execute("""
                ALTER TABLE lockstep.bodies ADD CONSTRAINT polite CHECK (body <> 'rude'),
                    ADD CONSTRAINT once UNIQUE (body) INITIALLY DEFERRED""");
        String[][] rows = {
            {"'rude'", "polite"},
            {"'a'", "once"},
            {"(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 500) n)", "index row"}
        };
        for (String[] row : rows) {
            source.execute("INSERT INTO notes VALUES (2, " + row[0] + ")");
            awaitStates("bodies failed", "total running");
            assertThat(reports.column("SELECT error FROM lockstep._lockstep_positions WHERE view = 'bodies'")
                            .get(0))
                    .contains("SINK_VIEW_FAILED", row[1]);
            awaitCopy("total", "SELECT count(*) FROM notes");
            awaitMetric("sink_view_failed.*bodies.* 1");
            awaitMetric("sink_view_failed.*total.* 0");
            assertThat(get("/api/status")).contains("\"failed_views\":[{\"view\":\"bodies\"");

            source.execute("UPDATE notes SET id = 3, body = 'fine' WHERE id = 2");
            awaitCopy("bodies", "TABLE notes");
            awaitStates("bodies running", "total running");
            awaitMetric("sink_view_failed.*bodies.* 0");
            source.execute("DELETE FROM notes WHERE id = 3");
        }
    }

    @Test
    void aRowThatSomeoneEditsIsPutRightThoughTheViewNeverChanges() {
        assertThat(
                        reports.column(
                                "WITH edit AS (UPDATE lockstep.bodies SET body = 'edited' RETURNING 1) SELECT count(*) FROM edit"))
                .containsExactly("1");
        awaitCopy("bodies", "TABLE notes");
        awaitStates("bodies running", "total running");
    }

    /** Only PostgreSQL 17 and later can limit a transaction. */
    @Test
    void aSlowWriteOutlastsTheDatabasesTimeouts() {
        reports.execute("""
                CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1.5); RETURN NEW; END';
                CREATE TRIGGER slowly BEFORE INSERT ON lockstep.bodies FOR EACH ROW EXECUTE FUNCTION slowly()""");
        source.execute("INSERT INTO notes VALUES (2, 'b')");
        awaitCopy("bodies", "TABLE notes");
    }

    @Test
    void aSinksOutageShowsWhileNothingChanges() {
        awaitMetric("sink_up.* 1");
        source.execute("ALTER DATABASE " + reports.name() + " ALLOW_CONNECTIONS false");
        source.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '" + reports.name() + "'");
        awaitMetric("sink_up.* 0");
        source.execute("ALTER DATABASE " + reports.name() + " ALLOW_CONNECTIONS true");
        awaitMetric("sink_up.* 1");
    }
}
