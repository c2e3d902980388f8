package dev.lockstep.flight.internal;

import static dev.lockstep.flight.internal.Served.failure;
import static dev.lockstep.flight.internal.Served.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.arrow.flight.FlightStatusCode.CANCELLED;
import static org.apache.arrow.flight.FlightStatusCode.INVALID_ARGUMENT;
import static org.apache.arrow.flight.FlightStatusCode.NOT_FOUND;
import static org.apache.arrow.flight.FlightStatusCode.RESOURCE_EXHAUSTED;
import static org.apache.arrow.flight.FlightStatusCode.TIMED_OUT;
import static org.apache.arrow.flight.FlightStatusCode.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.core.internal.LiveSnapshot;
import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.core.internal.query.StoreSnapshot;
import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.format.error.ErrorCode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.CallOptions;
import org.apache.arrow.flight.CancelFlightInfoRequest;
import org.apache.arrow.flight.CancelStatus;
import org.apache.arrow.flight.FlightCallHeaders;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.HeaderCallOption;
import org.apache.arrow.flight.RenewFlightEndpointRequest;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BoundsTest {
    /** 8 MB, far more than a connection holds. */
    private static final String LONG_RESULT =
            "SELECT repeat('x', 1000) FROM generate_series(1, 80) a, generate_series(1, 100) b";

    private static final String ENDLESS =
            "SELECT i FROM generate_series(1, 100000) i, generate_series(i, 100000) j WHERE i + j = 0";
    private static final Duration BRIEF = Duration.ofMillis(50);
    private static final Duration LONG = Duration.ofMinutes(5);

    @TempDir
    Path folder;

    private Served served;

    @BeforeEach
    void open() {
        served = new Served(folder, """
                        CREATE TABLE a (id int PRIMARY KEY, n int);
                        CREATE TABLE b (id int); CREATE TABLE c (id int); CREATE TABLE d (id int); CREATE TABLE e (id int);
                        CREATE MATERIALIZED VIEW v AS SELECT sum(n) AS n FROM a;
                        """).insert("a", 1, 10).commit();
    }

    @AfterEach
    void close() {
        served.close();
    }

    private FlightStream stalled(FlightClient client, CallOption... options) {
        FlightStream stream = client.getStream(
                served.sql().execute(LONG_RESULT).getEndpoints().get(0).getTicket(), options);
        assertThat(stream.next()).isTrue();
        return stream;
    }

    private void assertBusy() {
        assertThat(failure(ErrorCode.SERVER_BUSY, RESOURCE_EXHAUSTED, () -> served.query("TABLE v")))
                .contains("in 50 ms", "limit: 1 at once");
        failure(
                ErrorCode.SERVER_BUSY,
                RESOURCE_EXHAUSTED,
                () -> served.rows(served.sql().getTableTypes()));
    }

    private void awaitFree() {
        patiently().ignoreExceptions().until(() -> served.query("TABLE v").equals(List.of("10")));
    }

    @Test
    void aPermitIsHeldUntilItsStreamIsReadToTheEnd() {
        served.serve(Served.limits(1, BRIEF, LONG, LONG));
        FlightStream stream = stalled(served.client());
        assertBusy();

        long rows = stream.getRoot().getRowCount();
        while (stream.next()) {
            rows += stream.getRoot().getRowCount();
        }
        assertThat(rows).isEqualTo(8000);
        assertThat(served.query("TABLE v")).containsExactly("10");
    }

    @Test
    void aPermitIsReleasedWhenItsClientCancelsVanishesOrReachesItsDeadline() {
        served.serve(Served.limits(1, BRIEF, LONG, LONG));
        FlightStream stream = stalled(served.client());
        assertBusy();
        stream.cancel("enough", null);
        awaitFree();

        stalled(served.connect());
        assertBusy();
        served.dropLastClient();
        awaitFree();

        FlightStream computing =
                served.open(served.sql().execute(ENDLESS), CallOptions.timeout(300, TimeUnit.MILLISECONDS));
        assertThat(catchThrowableOfType(FlightRuntimeException.class, computing::next)
                        .status()
                        .code())
                .isEqualTo(TIMED_OUT);
        awaitFree();
    }

    @Test
    void thoseWhoFitTheQueueGetThePermitOnceItComesFree() {
        served.serve(Served.limits(1, LONG, LONG, LONG));
        FlightInfo listing = served.sql().getTableTypes();
        FlightStream holder = stalled(served.client());
        List<FlightStream> queued = new ArrayList<>(
                Stream.generate(() -> served.open(listing)).limit(257).toList());
        FlightStream refused = patiently()
                .until(() -> queued.stream().filter(BoundsTest::hasFailed).findAny(), Optional::isPresent)
                .orElseThrow();
        assertThat(failure(ErrorCode.SERVER_BUSY, RESOURCE_EXHAUSTED, refused::next))
                .contains("limit: 256 waiting");
        queued.remove(refused);

        holder.cancel("enough", null);

        queued.forEach(stream -> assertThat(Served.rest(stream)).containsExactly("TABLE", "VIEW"));
    }

    /** No stream has a schema before it has a permit, so one that is done waiting for its own has failed. */
    private static boolean hasFailed(FlightStream stream) {
        return stream.hasRoot();
    }

    @Test
    void aClientThatTakesNothingLosesItsStreamAtTheEndOfTheLease() {
        served.serve(Served.limits(1, BRIEF, Duration.ofMillis(1500), LONG));
        FlightStream stream = stalled(served.client());
        awaitFree();
        assertThat(failure(ErrorCode.LEASE_EXPIRED, TIMED_OUT, () -> Served.rest(stream)))
                .contains("--flight-lease", "limit: 1500 ms");
    }

    @Test
    void neitherARenewedTicketNorAStreamOutlastsTheLifetime() {
        Duration lifetime = Duration.ofSeconds(2);
        served.serve(Served.limits(2, BRIEF, lifetime, lifetime));
        FlightStream stream = served.open(served.sql().execute(LONG_RESULT));
        FlightInfo info = served.sql().execute("TABLE a");
        RenewFlightEndpointRequest renewal =
                new RenewFlightEndpointRequest(info.getEndpoints().get(0));

        patiently()
                .untilAsserted(() -> failure(
                        ErrorCode.TICKET_UNKNOWN,
                        NOT_FOUND,
                        () -> served.client().renewFlightEndpoint(renewal)));

        String ending = failure(ErrorCode.LEASE_EXPIRED, TIMED_OUT, () -> Served.rest(stream));
        assertThat(ending).contains("--flight-lifetime");
    }

    @Test
    void aTicketKeepsItsVersionWhileItIsRenewedAndNothingOnceItIsForgotten() {
        served.serve(Served.limits(1, BRIEF, Duration.ofSeconds(2), LONG));
        // With so little history allowed, each commit brings a checkpoint.
        served.engine().run(core -> core.lifecycle().limit(Limits.DEFAULT.retaining(Limits.ANY_AGE, 1)));
        FlightInfo kept = served.sql().execute("TABLE a");
        for (int n = 11; n < 14; n++) {
            served.update("a", 1, n).commit();
            served.client()
                    .renewFlightEndpoint(
                            new RenewFlightEndpointRequest(kept.getEndpoints().get(0)));
        }
        assertThat(served.rows(kept)).containsExactly("1,10");

        FlightInfo forgotten = served.sql().execute("TABLE a");
        assertThat(new String(forgotten.getAppMetadata(), UTF_8)).contains("\"version\":4");
        patiently().until(() -> {
            served.insert("b", 1).commit();
            try (StoreSnapshot probe = LiveSnapshot.of(served.engine())) {
                return probe.keepFrom(0) > 4;
            }
        });
        failure(ErrorCode.TICKET_UNKNOWN, NOT_FOUND, () -> served.rows(forgotten));
    }

    @Test
    void ticketsAreFewAndEachServesOnce() {
        served.serve(Served.limits(1, BRIEF, LONG, LONG));
        List<FlightInfo> tickets =
                Stream.generate(() -> served.sql().execute("TABLE a")).limit(8).toList();
        assertThat(failure(ErrorCode.SERVER_BUSY, RESOURCE_EXHAUSTED, () -> served.query("TABLE a")))
                .contains("limit: 8 tickets");

        assertThat(served.rows(tickets.get(0))).containsExactly("1,10");
        failure(ErrorCode.TICKET_UNKNOWN, NOT_FOUND, () -> served.rows(tickets.get(0)));
        assertThat(served.query("TABLE a")).containsExactly("1,10");
    }

    @Test
    void aQueryIsCancelledBeforeItRunsOrWhileItDoes() {
        served.serve(Served.limits(1, BRIEF, LONG, LONG));
        FlightInfo unused = served.sql().execute("TABLE a");
        assertThat(cancel(unused)).isEqualTo(CancelStatus.CANCELLED);
        failure(ErrorCode.TICKET_UNKNOWN, NOT_FOUND, () -> served.rows(unused));

        FlightInfo endless = served.sql().execute(ENDLESS);
        FlightStream stream = served.open(endless);
        patiently()
                .untilAsserted(() -> assertThat(folder.resolve("store/scratch")).isNotEmptyDirectory());
        assertThat(cancel(endless)).isEqualTo(CancelStatus.CANCELLING);
        failure(ErrorCode.QUERY_CANCELLED, CANCELLED, stream::next);
        assertThat(served.query("TABLE v")).containsExactly("10");
    }

    private CancelStatus cancel(FlightInfo info) {
        return served.client()
                .cancelFlightInfo(new CancelFlightInfoRequest(info))
                .getStatus();
    }

    @Test
    void aQueryPastItsBudgetSendsNoRow() {
        served.serve(new FlightLimits(1, BRIEF, 8, LONG, LONG, 1, 1, 1, new QueryBudget(3, 1024, 1 << 20, 1024, LONG)));
        assertThat(served.query("SELECT generate_series(1, 3)")).hasSize(3);
        Map.of(
                        "SELECT generate_series(1, 4)", "need: 4 rows",
                        "SELECT repeat('x', 2000)", "limit: 1024 bytes",
                        "SELECT count(DISTINCT repeat(n::text, 200)) FROM generate_series(1, 2000) n", "1024 on disk")
                .forEach((query, words) -> assertThat(failure(
                                ErrorCode.QUERY_TOO_LARGE,
                                RESOURCE_EXHAUSTED,
                                served.open(served.sql().execute(query))::next))
                        .contains(words));
    }

    @Test
    void aQueryEndsAtItsTime() {
        served.serve(
                new FlightLimits(1, BRIEF, 8, LONG, LONG, 1, 1, 1, new QueryBudget(3, 1024, 1 << 20, 1024, BRIEF)));
        failure(ErrorCode.QUERY_TIMED_OUT, TIMED_OUT, () -> served.query(ENDLESS));
    }

    @Test
    void aListingComesInBatchesAndEndsOnTheFirstMatchPastItsMaximum() {
        served.serve(new FlightLimits(1, BRIEF, 8, LONG, LONG, 1, 2, 5, QueryBudget.DEFAULT));
        assertThat(served.rows(served.sql().getTables(null, null, null, List.of("TABLE"), false)))
                .hasSize(5);

        FlightStream all = served.open(served.sql().getTables(null, null, null, null, true));
        List<Integer> batches = new ArrayList<>();
        assertThat(failure(ErrorCode.QUERY_TOO_LARGE, RESOURCE_EXHAUSTED, () -> {
                    while (all.next()) {
                        batches.add(all.getRoot().getRowCount());
                    }
                }))
                .contains("limit: 5 rows", "need: at least 6 rows");
        assertThat(batches).containsExactly(2, 2, 1);
    }

    @Test
    void aRequestThatMakesNoSenseIsRefused() throws Exception {
        served.serve(FlightLimits.DEFAULT);
        FlightCallHeaders headers = new FlightCallHeaders();
        headers.insert("lockstep-version", "soon");
        failure(ErrorCode.BAD_ARGUMENT, INVALID_ARGUMENT, () -> served.query("TABLE a", new HeaderCallOption(headers)));
        failure(ErrorCode.BAD_ARGUMENT, INVALID_ARGUMENT, () -> served.query("SELECT $1"));
        assertThat(catchThrowableOfType(FlightRuntimeException.class, served.subscribe("no ticket")::next)
                        .status()
                        .code())
                .isEqualTo(INVALID_ARGUMENT);

        try (FlightSqlClient.PreparedStatement statement = served.sql().prepare("SELECT n FROM a WHERE id = $1");
                IntVector ids = new IntVector("id", served.allocator())) {
            ids.setSafe(0, 1);
            ids.setSafe(1, 2);
            VectorSchemaRoot values = VectorSchemaRoot.of(ids);
            values.setRowCount(2);
            statement.setParameters(values);
            assertThatThrownBy(statement::execute).hasStackTraceContaining("one row of parameters");
            values.setRowCount(1);
            assertThat(served.rows(statement.execute())).containsExactly("10");
        }
    }

    @Test
    void aServerThatStopsEndsItsStreamsWithAnError() {
        served.serve(FlightLimits.DEFAULT);
        FlightStream subscription = served.subscribe("{'view':'v'}");
        assertThat(subscription.next()).isTrue();
        FlightStream computing = served.open(served.sql().execute(ENDLESS));
        patiently()
                .untilAsserted(() -> assertThat(folder.resolve("store/scratch")).isNotEmptyDirectory());

        served.server().close();

        failure(ErrorCode.ENGINE_STOPPED, UNAVAILABLE, subscription::next);
        failure(ErrorCode.ENGINE_STOPPED, UNAVAILABLE, computing::next);
    }
}
