package dev.lockstep.flight.internal;

import static dev.lockstep.flight.internal.Served.failure;
import static org.apache.arrow.flight.FlightStatusCode.INVALID_ARGUMENT;
import static org.apache.arrow.flight.FlightStatusCode.NOT_FOUND;
import static org.apache.arrow.flight.FlightStatusCode.UNAUTHENTICATED;
import static org.apache.arrow.flight.FlightStatusCode.UNAUTHORIZED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.Right;
import dev.lockstep.access.internal.TlsIdentity;
import dev.lockstep.access.internal.TokenEditor;
import dev.lockstep.access.internal.TokenFile;
import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.testing.Certificates;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.FlightCallHeaders;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStatusCode;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.HeaderCallOption;
import org.apache.arrow.flight.sql.util.TableRef;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RightsTest {
    private static final Duration LONG = Duration.ofMinutes(5);

    @TempDir
    Path folder;

    private Served served;
    private TokenEditor tokens;
    private String annsToken;
    private CallOption ann;
    private CallOption bo;

    @BeforeEach
    void open() {
        tokens = new TokenEditor(folder.resolve("tokens.jsonl"));
        annsToken = tokens.create("ann", rights("orders", "hr.bans"));
        ann = bearing(annsToken);
        bo = bearing(tokens.create("bo", rights("orders")));
        served = new Served(folder, """
                        CREATE TABLE orders (id int PRIMARY KEY);
                        CREATE TABLE hr.bans (id int PRIMARY KEY);
                        CREATE MATERIALIZED VIEW allowed AS SELECT id FROM orders WHERE id NOT IN (SELECT id FROM hr.bans);
                        CREATE MATERIALIZED VIEW counted AS SELECT count(*) FROM allowed;
                        CREATE MATERIALIZED VIEW plain AS SELECT id FROM orders;
                        """).insert("orders", 1).commit();
    }

    private void serve(Optional<TlsIdentity> tls, int discoveryRows) {
        served.serve(
                new AccessPolicy(Optional.of(TokenFile.open(tokens.path())), tls, false),
                new FlightLimits(2, LONG, 8, LONG, LONG, 8, 1, discoveryRows, QueryBudget.DEFAULT));
    }

    private static List<Right> rights(String... tables) {
        return Stream.of(tables).map(Right::parse).toList();
    }

    private static CallOption bearing(String token) {
        FlightCallHeaders headers = new FlightCallHeaders();
        headers.insert("authorization", "Bearer " + token);
        return new HeaderCallOption(headers);
    }

    @AfterEach
    void close() {
        served.close();
    }

    @Test
    void everyCallNeedsAKnownToken() {
        serve(Optional.empty(), 9);
        FlightInfo ticket = served.sql().execute("TABLE orders", ann);
        for (CallOption[] stranger : List.of(new CallOption[0], new CallOption[] {bearing("guess")})) {
            failure(ErrorCode.TOKEN_REFUSED, UNAUTHENTICATED, () -> served.query("SELECT 1", stranger));
            failure(ErrorCode.TOKEN_REFUSED, UNAUTHENTICATED, () -> served.sql().prepare("SELECT 1", stranger));
            failure(ErrorCode.TOKEN_REFUSED, UNAUTHENTICATED, () -> served.sql().getCatalogs(stranger));
            failure(ErrorCode.TOKEN_REFUSED, UNAUTHENTICATED, () -> served.rows(ticket, stranger));
            failure(ErrorCode.TOKEN_REFUSED, UNAUTHENTICATED, served.subscribe("{'view':'plain'}", stranger)::next);
        }
        failure(ErrorCode.TICKET_UNKNOWN, NOT_FOUND, () -> served.rows(ticket, bo));
        assertThat(served.rows(ticket, ann)).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"allowed", "counted", "bans"})
    void whatNeedsATableThatGivesNoRowsIsAsIfItDidNotExist(String name) {
        serve(Optional.empty(), 9);
        assertThat(served.query("SELECT count(*) FROM " + name, ann)).hasSize(1);

        String misspelt = name.replace('n', 'm').replace('w', 'v');
        List<Function<String, String>> attempts = List.of(
                asked ->
                        failure(ErrorCode.SQL_UNKNOWN_NAME, INVALID_ARGUMENT, () -> served.query("TABLE " + asked, bo)),
                asked -> failure(
                        ErrorCode.SQL_UNKNOWN_NAME,
                        INVALID_ARGUMENT,
                        () -> served.sql().prepare("TABLE " + asked, bo)),
                asked -> failure(
                        ErrorCode.VIEW_UNKNOWN, NOT_FOUND, served.subscribe("{'view':'" + asked + "'}", bo)::next));
        for (Function<String, String> attempt : attempts) {
            assertThat(attempt.apply(misspelt))
                    .doesNotContain(name)
                    .isEqualTo(attempt.apply(name).replace(name, misspelt));
        }
    }

    @Test
    void discoveryFiltersByRightsBeforeItCounts() {
        serve(Optional.empty(), 2);
        assertThat(served.rows(served.sql().getTables(null, null, null, null, false, bo), bo))
                .containsExactly("null,public,orders,TABLE", "null,public,plain,VIEW");
        assertThat(served.rows(served.sql().getSchemas(null, null, bo), bo)).containsExactly("null,public");
        TableRef bans = TableRef.of(null, "hr", "bans");
        assertThat(served.rows(served.sql().getPrimaryKeys(bans, bo), bo)).isEmpty();
        assertThat(served.rows(served.sql().getPrimaryKeys(bans, ann), ann)).containsExactly("null,hr,bans,id,1,null");
    }

    @Test
    void aRevocationEndsASubscriptionBeforeItsNextBatchAndEvenWithoutOne() {
        serve(Optional.empty(), 9);
        FlightStream counted = served.subscribe("{'view':'counted'}", ann);
        FlightStream plain = served.subscribe("{'view':'plain'}", ann);
        assertThat(counted.next() && plain.next()).isTrue();

        tokens.revoke("ann", rights("hr.bans"));
        served.insert("orders", 2).commit();
        failure(ErrorCode.ACCESS_DENIED, UNAUTHORIZED, counted::next);
        assertThat(plain.next()).isTrue();

        tokens.revoke("ann");
        failure(ErrorCode.TOKEN_REFUSED, UNAUTHENTICATED, plain::next);
    }

    @Test
    void aRevocationEndsAResultInMidStreamAndVoidsATicket() {
        serve(Optional.empty(), 9);
        FlightInfo ticket = served.sql().execute("WITH unused AS (TABLE allowed) SELECT 1 / (id - 1) FROM orders", ann);
        FlightStream stream = served.open(
                served.sql()
                        .execute(
                                "SELECT repeat('x', 1000) FROM allowed, generate_series(1, 80) a, generate_series(1, 100) b",
                                ann),
                ann);
        assertThat(stream.next()).isTrue();

        tokens.revoke("ann", rights("hr.bans"));

        failure(ErrorCode.ACCESS_DENIED, UNAUTHORIZED, () -> Served.rest(stream));
        failure(ErrorCode.ACCESS_DENIED, UNAUTHORIZED, () -> served.rows(ticket, ann));
    }

    @Test
    void anErrorNamesNoFileOfTheStore() {
        serve(Optional.empty(), 9);
        FlightInfo ticket = served.sql().execute("TABLE plain", bo);
        UUID identity = new RevisionStore(served.engine().folder())
                .view("plain")
                .descriptor()
                .identity();
        Disk.delete(folder.resolve("store/views/" + identity + "/deltas"));

        assertThat(failure(ErrorCode.STORE_DAMAGED, FlightStatusCode.INTERNAL, () -> served.rows(ticket, bo)))
                .doesNotContain(folder.toString());
    }

    @Test
    void theJdbcDriverConnectsWithATokenOverTls() throws Exception {
        Certificates.create(folder, "server");
        Path certificate = folder.resolve("server.crt");
        serve(Optional.of(TlsIdentity.read(certificate, folder.resolve("server.key"))), 9);
        String url = "jdbc:arrow-flight-sql://127.0.0.1:" + served.port() + "?tlsRootCerts=" + certificate + "&token=";

        try (Connection connection = DriverManager.getConnection(url + annsToken);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("TABLE counted")) {
            assertThat(rows.next()).isTrue();
            assertThat(rows.getLong(1)).isEqualTo(1);
        }
        assertThatThrownBy(() -> DriverManager.getConnection(url + "guess")).hasStackTraceContaining("TOKEN_REFUSED");
        assertThatThrownBy(() -> served.query("SELECT 1", ann))
                .as("a client without TLS")
                .isInstanceOf(FlightRuntimeException.class);
    }
}
