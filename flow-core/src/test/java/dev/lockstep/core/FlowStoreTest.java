package dev.lockstep.core;

import static dev.lockstep.core.FlowEngineTest.ORDERS;
import static dev.lockstep.core.FlowEngineTest.errorOf;
import static dev.lockstep.core.FlowEngineTest.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.core.internal.ManualClock;
import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.core.query.QueryRequest;
import dev.lockstep.core.query.QueryResult;
import dev.lockstep.core.status.ViewOutcome;
import dev.lockstep.core.status.ViewStatus;
import dev.lockstep.format.Row;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.function.ScalarFunction;
import dev.lockstep.spi.function.SqlColumn;
import dev.lockstep.spi.function.SqlType;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each call does the same on an engine, through its socket, and on a stopped store. */
class FlowStoreTest {
    enum Way {
        ENGINE,
        SOCKET,
        STOPPED_STORE
    }

    @TempDir
    Path home;

    /** A client applies retention by the system's clock, so the engine's must not lie far back. */
    private final Instant start = Instant.now();

    private final ManualClock clock = new ManualClock();
    private Optional<FlowEngine> running = Optional.empty();

    private FlowEngine engine() {
        if (running.isEmpty()) {
            running = Optional.of(open(FlowEngine.at(home.resolve("store"))
                    .clock(Clock.offset(clock, Duration.between(Instant.EPOCH, start)))));
        }
        return running.get();
    }

    private FlowStore reach(Way way) {
        if (way == Way.STOPPED_STORE) {
            closeEngine();
        }
        return way == Way.ENGINE
                ? engine()
                : StoreClient.at(home.resolve("store")).withNotices(notice -> {});
    }

    @AfterEach
    void closeEngine() {
        running.ifPresent(FlowEngine::close);
        running = Optional.empty();
    }

    /** Each order is committed a minute after the last. */
    private void order(int id, String region, int total) {
        clock.advance(Duration.ofMinutes(1));
        engine().manualSource().begin().insert("orders", id, region, total).commit("t" + id);
    }

    private static List<String> json(QueryResult result) {
        return result.toList().stream().map(Row::toJson).toList();
    }

    @ParameterizedTest
    @EnumSource
    void aViewIsPausedResumedPinnedRebuiltAndRetired(Way way) {
        order(1, "north", 10);
        assertThat(reach(way).pause("revenue").describe()).isEqualTo("revenue is paused at revision 1");
        order(2, "south", 5);
        FlowStore store = reach(way);
        try (QueryResult held = store.query("SELECT * FROM revenue")) {
            assertThat(held.heldBackBy()).contains("revenue");
            assertThat(held.rowCount()).isEqualTo(1);
        }
        assertThat(store.resume("revenue").describe()).isEqualTo("revenue is running at revision 2");

        assertThat(store.pin("revenue", "audit", 1)).isEqualTo(1);
        assertThat(store.pin("revenue", "audit")).isEqualTo(1);
        ViewStatus before = store.status().view("revenue").orElseThrow();
        assertThat(before.revisions()).contains(new ViewStatus.Revisions(0, 2, 2));
        assertThat(before.pins()).isEqualTo(Map.of("audit", 1L));
        assertThat(store.status().health().isPresent()).isEqualTo(way != Way.STOPPED_STORE);
        assertThat(errorOf(() -> store.retire("revenue")).code()).isEqualTo(ErrorCode.VIEW_IN_USE);
        assertThat(errorOf(() -> store.pin("revenue", "two\nlines")).code()).isEqualTo(ErrorCode.BAD_ARGUMENT);
        assertThat(store.unpin("revenue", "audit")).isTrue();
        assertThat(store.unpin("revenue", "audit")).isFalse();

        assertThat(store.rebuild("revenue", RebuildFrom.STORED_TABLES))
                .extracting(ViewOutcome::describe)
                .containsExactly("revenue is running at revision 0");
        assertThat(store.status().view("revenue").orElseThrow().formers())
                .extracting(ViewStatus::identity)
                .containsExactly(before.identity());

        store.retire("revenue");
        assertThat(store.status().view("revenue").orElseThrow().state()).isEqualTo(ViewState.RETIRED);
    }

    @ParameterizedTest
    @EnumSource
    void changedSqlIsRefusedOrReplacedAndAFailureIsAnOutcome(Way way) {
        order(1, "north", 0);
        FlowStore store = reach(way);
        FlowDefinition changed =
                FlowDefinition.of("CREATE MATERIALIZED VIEW revenue AS SELECT count(*) AS n FROM orders");
        assertThat(errorOf(() -> store.activate(changed)).code()).isEqualTo(ErrorCode.VIEW_CHANGED);
        store.replace(changed);
        assertThat(json(store.query("SELECT * FROM revenue"))).containsExactly("{\"n\":1}");
        assertThat(store.explain("revenue")).contains("count(*)");

        ViewOutcome failed = store.activate(
                        FlowDefinition.of("CREATE MATERIALIZED VIEW shares AS SELECT id, 1 / total FROM orders"))
                .get(0);
        assertThat(failed.state()).isEqualTo(ViewState.FAILED);
        assertThat(failed.failure().map(LockstepException::code)).contains(ErrorCode.DIVISION_BY_ZERO);
        assertThat(store.status().view("shares").orElseThrow().failure().map(LockstepException::code))
                .contains(ErrorCode.DIVISION_BY_ZERO);
    }

    @ParameterizedTest
    @EnumSource
    void aQueryTakesParametersAVersionATimeAndABudget(Way way) {
        order(1, "north", 10);
        order(2, "north", 5);
        order(3, "it's", 7);
        FlowStore store = reach(way);
        assertThat(json(store.query("SELECT id FROM orders WHERE region = ? AND total > ? LIMIT ?", "it's", 6.5, 10)))
                .containsExactly("{\"id\":3}");
        assertThat(json(store.query("SELECT id FROM orders WHERE id = ANY($1) ORDER BY id DESC", List.of(1, 3, 9))))
                .containsExactly("{\"id\":3}", "{\"id\":1}");
        assertThat(json(store.query(
                        "SELECT $1::timestamptz AS at, $2 AS untyped, $3::int AS absent",
                        OffsetDateTime.parse("2026-03-01T12:00:00+02:00"),
                        42,
                        null)))
                .containsExactly("{\"at\":\"2026-03-01T10:00:00+00:00\",\"untyped\":\"42\",\"absent\":null}");

        QueryRequest north = QueryRequest.of("SELECT revenue FROM revenue WHERE region = $1", "north");
        long first;
        try (QueryResult earlier = store.query(north.asOf(start.plusSeconds(90)))) {
            first = earlier.version();
            assertThat(json(earlier)).containsExactly("{\"revenue\":10.00}");
        }
        assertThat(json(store.query(north.atVersion(first + 1)))).containsExactly("{\"revenue\":15.00}");

        assertThat(errorOf(() -> store.query(
                                QueryRequest.of("SELECT * FROM orders").within(QueryBudget.DEFAULT.withRows(2))))
                        .code())
                .isEqualTo(ErrorCode.QUERY_TOO_LARGE);
        assertThat(errorOf(() -> store.query("SELECT * FROM orders WHERE id = ?", LocalDate.EPOCH))
                        .code())
                .isEqualTo(ErrorCode.VALUE_INVALID);
        assertThat(errorOf(() -> store.query("SELECT * FROM orders WHERE id = ?", 1, 2))
                        .code()
                        .errorClass())
                .isEqualTo(ErrorClass.REFUSED);
        assertThat(errorOf(() -> store.query("SELECT * FROM revenu")).nextAction())
                .contains("A query reads");
    }

    @ParameterizedTest
    @EnumSource
    void aStoreIsVerifiedBackedUpAndRestored(Way way) {
        order(1, "north", 10);
        FlowStore store = reach(way);
        List<String> report = new ArrayList<>();
        assertThat(store.verify(VerifyRequest.ofView("revenue").reportingTo(report::add)))
                .isEmpty();
        assertThat(report).last().asString().endsWith("recomputing the last gives its 1 row");
        assertThat(errorOf(() -> store.verify(VerifyRequest.all().againstSource()))
                        .code())
                .isEqualTo(ErrorCode.BAD_ARGUMENT);

        int files = store.backup(home.resolve("backup"));
        StoreClient restored = StoreClient.at(home.resolve("restored"));
        assertThat(restored.restore(home.resolve("backup"))).isEqualTo(files);
        assertThat(json(restored.query("SELECT total FROM orders"))).containsExactly("{\"total\":10.00}");
    }

    @Test
    void aStoreInMemoryIsBackedUpToDiskAndItsResultsCloseWithIt() {
        QueryResult unread;
        try (FlowEngine engine = open(FlowEngine.inMemory())) {
            engine.manualSource().begin().insert("orders", 1, "north", 1).commit("t1");
            engine.backup(home.resolve("backup"));
            unread = engine.query("SELECT * FROM orders");
        }
        assertThatThrownBy(unread::toList).hasMessage("the rows have been closed");
        assertThat(StoreClient.at(home.resolve("backup")).verify()).isEmpty();
    }

    @Test
    void aStoppedStoreDoesNotStartOverWithoutItsSource() {
        order(1, "north", 10);
        FlowStore store = reach(Way.STOPPED_STORE);
        assertThat(errorOf(() -> store.rebuildAll(RebuildFrom.SOURCE)).code()).isEqualTo(ErrorCode.BAD_ARGUMENT);
        assertThat(engine().manualSource().lastTransaction()).contains("t1");
    }

    @Test
    void aCommandFromOutsideGivesANewTableThatIsFedByHandItsSnapshot() {
        engine().manualSource();
        assertThat(
                        reach(Way.SOCKET)
                                .activate(
                                        FlowDefinition.of(
                                                "CREATE TABLE notes (id int PRIMARY KEY); CREATE MATERIALIZED VIEW n AS SELECT * FROM notes")))
                .extracting(ViewOutcome::describe)
                .containsExactly("n is running at revision 0");
    }

    @Test
    void functionsFromCodeServeViewsQueriesAndVerificationAndStatusSaysWhenOneIsMissing() {
        Path folder = home.resolve("store");
        try (FlowEngine engine = open(FlowEngine.at(folder).functions(new Shout()))) {
            engine.activate("CREATE MATERIALIZED VIEW loud AS SELECT id, shout(region) AS region FROM orders");
            engine.manualSource().begin().insert("orders", 1, "north", 1).commit("t1");
            assertThat(engine.lookup("loud", 1).orElseThrow().get("region")).isEqualTo("north!");
            assertThat(json(engine.query("SELECT shout(region) AS s FROM loud")))
                    .containsExactly("{\"s\":\"north!!\"}");
            assertThat(engine.verify()).isEmpty();
        }
        StoreClient client = StoreClient.at(folder).withNotices(notice -> {});
        assertThat(client.verify()).extracting(LockstepException::code).containsExactly(ErrorCode.FUNCTION_MISSING);
        assertThat(client.withFunctions(new Shout()).verify()).isEmpty();

        for (FlowStore store : List.of(engine(), client)) {
            assertThat(store.status().view("loud").orElseThrow().failure().map(LockstepException::code))
                    .contains(ErrorCode.FUNCTION_MISSING);
        }
    }

    @Test
    void aFlowIsExplainedAndCheckedWithoutAStore() {
        FlowDefinition flow = FlowDefinition.of(ORDERS + FlowEngineTest.REVENUE);
        assertThat(flow.views()).containsOnlyKeys("revenue");
        assertThat(flow.explain())
                .singleElement()
                .extracting(ViewPlan::text)
                .asString()
                .contains("sum(total)");
        assertThat(flow.check()).isEmpty();
        assertThat(FlowDefinition.of(FlowEngineTest.REVENUE).check())
                .extracting(Finding::code)
                .containsExactly(Optional.of(ErrorCode.SQL_UNKNOWN_NAME));
    }

    private static final class Shout implements ScalarFunction<String> {
        @Override
        public String name() {
            return "shout";
        }

        @Override
        public String version() {
            return "1";
        }

        @Override
        public List<SqlColumn> parameters() {
            return List.of(SqlType.TEXT.column("words"));
        }

        @Override
        public SqlType<String> result() {
            return SqlType.TEXT;
        }

        @Override
        public String apply(Row arguments) {
            return arguments.getString("words") + "!";
        }
    }
}
