package dev.lockstep.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.plan.Plan;
import dev.lockstep.core.plan.Table;
import dev.lockstep.core.plan.Value;
import dev.lockstep.format.Next;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Row;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.revisions.StoreReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlowEngineTest {
    static final String ORDERS = "CREATE TABLE orders (id int PRIMARY KEY, region text, total numeric(8,2));";
    static final String REVENUE =
            "CREATE MATERIALIZED VIEW revenue AS SELECT region, sum(total) AS revenue FROM orders GROUP BY region;";
    static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    static FlowEngine open(EngineBuilder builder) {
        FlowEngine engine = builder.notices(notice -> {}).open();
        engine.activate(ORDERS + REVENUE);
        return engine;
    }

    static LockstepException errorOf(Runnable action) {
        return catchThrowableOfType(LockstepException.class, action::run);
    }

    @Test
    void aCommitIsVisibleOnReturnAndOneThatFailsLeavesNothing() {
        try (FlowEngine engine = open(FlowEngine.inMemory())) {
            ManualSource shop = engine.manualSource();
            shop.begin()
                    .insert("orders", 1, "north", 9.99)
                    .insert("orders", 2, "north", "0.005")
                    .insert("orders", 3, null, 1)
                    .commit("t1");
            assertThat(engine.lookup("revenue", "north").orElseThrow().get("revenue"))
                    .isEqualTo(new BigDecimal("10.00"));

            assertThat(errorOf(() -> shop.begin()
                                    .delete("orders", 1)
                                    .insert("orders", 2, "twice", 1)
                                    .commit("t2"))
                            .code())
                    .isEqualTo(ErrorCode.ROW_DUPLICATED);
            assertThat(errorOf(() -> shop.begin().insert("orders", 4, "north", 1e9))
                            .facts())
                    .containsEntry(Fact.COLUMN, "total");
            assertThat(errorOf(() -> shop.begin().insert("orders", 4.5, "north", 1))
                            .code())
                    .isEqualTo(ErrorCode.VALUE_INVALID);
            try (Transaction dropped = shop.begin()) {
                IntStream.range(10, 3000).forEach(id -> dropped.insert("orders", id, "north", 1));
            }
            shop.begin().update("orders", 1, "south", 5).delete("orders", 2).commit("t3");

            assertThat(engine.lookup("revenue", "north")).isEmpty();
            assertThat(engine.lookup("revenue", "south").orElseThrow().toJson())
                    .isEqualTo("{\"region\":\"south\",\"revenue\":5.00}");
            assertThat(engine.lookup("revenue", (Object) null)).isPresent();
            assertThat(errorOf(() -> engine.lookup("revenue", "a", "b")).code()).isEqualTo(ErrorCode.BAD_ARGUMENT);
        }
    }

    @Test
    void everyClassOfValueComesBackAsItWentIn() {
        Object[] values = {
            1,
            true,
            (short) -2,
            Long.MIN_VALUE,
            new BigDecimal("2.50"),
            0.1f,
            -0.0,
            "é'",
            LocalDate.of(-43, 3, 15),
            LocalDateTime.MAX,
            Instant.parse("1969-12-31T23:59:59.999999Z"),
            new UUID(1, 2),
            new byte[] {0, -1},
            LocalTime.MAX,
            "1 mon -00:00:01",
            "{\"a\": [1.50]}",
            Arrays.asList(LocalTime.NOON, null),
            "glad"
        };
        try (FlowEngine engine = FlowEngine.inMemory().notices(notice -> {}).open()) {
            engine.manualSource(
                            "all",
                            "CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE TABLE t (id int PRIMARY KEY, b boolean, s smallint, l bigint, n numeric, r real, d float8, x text, day date, at timestamp, tz timestamptz, u uuid, raw bytea, closes time, span interval, doc jsonb, times time[], mood mood)")
                    .begin()
                    .insert("t", values)
                    .commit("t1");
            engine.activate("CREATE MATERIALIZED VIEW v AS SELECT * FROM t");

            Row row = engine.lookup("v", 1).orElseThrow();
            assertThat(IntStream.range(0, values.length).mapToObj(row::get).toArray())
                    .isEqualTo(values);
        }
    }

    @Test
    void severalSourcesFeedOneViewAndManifestsCarryTheirVector() {
        for (int life = 1; life <= 2; life++) {
            try (FlowEngine engine = FlowEngine.at(folder).notices(notice -> {}).open();
                    ViewReader reader = engine.reader("named")) {
                ManualSource shop = engine.manualSource("shop", ORDERS);
                ManualSource atlas =
                        engine.manualSource("atlas", "CREATE TABLE regions (code text PRIMARY KEY, name text)");
                engine.activate(
                        "CREATE MATERIALIZED VIEW named AS SELECT id, name FROM orders JOIN regions ON code = region");
                assertThat(shop.lastTransaction()).isEqualTo(life == 1 ? Optional.empty() : Optional.of("order 1"));

                try (Transaction slow = shop.begin()) {
                    for (int id = 0; id < 2000; id++) {
                        slow.insert("orders", life * 10_000 + id, "r" + life, 1);
                    }
                    atlas.begin()
                            .insert("regions", "r" + life, "Region " + life)
                            .commit("region " + life);
                    atlas.begin().commit("heartbeat " + life);
                    slow.commit("order " + life);
                }

                try (RelationalRevision revision = reader.newest(Duration.ZERO).orElseThrow()) {
                    assertThat(revision.manifest().rows()).isEqualTo(2000L * life);
                    assertThat(revision.manifest().source()).isEqualTo("shop");
                    assertThat(revision.manifest().sources())
                            .isEqualTo(Map.of("shop", "manual:order " + life, "atlas", "manual:heartbeat " + life));
                }
                assertThat(errorOf(() -> shop.begin().insert("regions", "x", "y"))
                                .code())
                        .isEqualTo(ErrorCode.SQL_UNKNOWN_NAME);
                assertThat(errorOf(() -> StoreReader.open(folder).asOf("named", Instant.MAX))
                                .code())
                        .isEqualTo(ErrorCode.BAD_ARGUMENT);
                assertThat(errorOf(() -> engine.manualSource("other", ORDERS)).code())
                        .isEqualTo(ErrorCode.SQL_AMBIGUOUS_NAME);
            }
        }
    }

    @Test
    void aTableThatIsFedByHandNeverLosesItsRowsToANewDeclaration() {
        try (FlowEngine engine = open(FlowEngine.inMemory())) {
            engine.manualSource().begin().insert("orders", 1, "north", 1).commit("t1");

            assertThat(errorOf(() -> engine.activate(ORDERS.replace("));", "), note text);")))
                            .code())
                    .isEqualTo(ErrorCode.TABLE_CHANGED);
            engine.manualSource().begin().insert("orders", 2, "north", 1).commit("t2");
            assertThat(engine.lookup("revenue", "north").orElseThrow().get(1)).isEqualTo(new BigDecimal("2.00"));
        }
    }

    @Test
    void aSlowListenerStallsNothingAndMissesNothing() throws InterruptedException {
        List<String> heard = new CopyOnWriteArrayList<>();
        Semaphore permits = new Semaphore(0);
        try (FlowEngine engine = open(FlowEngine.inMemory())) {
            engine.listen(
                    "revenue",
                    revision -> heard.add("start " + revision.manifest().rows()),
                    delta -> {
                        permits.acquireUninterruptibly();
                        heard.add(delta.manifest().transaction().orElseThrow());
                    });
            IntStream.rangeClosed(1, 50)
                    .forEach(id -> engine.manualSource()
                            .begin()
                            .insert("orders", id, "north", 1)
                            .commit("t" + id));
            assertThat(engine.awaitVisible("revenue", FlowEngine.DEFAULT_SOURCE, "t50", Duration.ZERO))
                    .isTrue();
            assertThat(engine.awaitVisible("revenue", FlowEngine.DEFAULT_SOURCE, "t51", Duration.ZERO))
                    .isFalse();

            permits.release(51);
            await().atMost(PATIENCE).until(() -> heard.size() == 51);
            engine.rebuild("revenue");
            engine.manualSource().begin().insert("orders", 51, "south", 1).commit("t51");
        }

        assertThat(heard)
                .startsWith("start 0", "t1", "t2")
                .endsWith("t50", "start 1", "t51")
                .hasSize(53);
    }

    @Test
    void aFailedViewEndsItsListenersAndItsLookups() {
        try (FlowEngine engine = open(FlowEngine.inMemory())) {
            engine.activate("CREATE MATERIALIZED VIEW shares AS SELECT id, 1 / total AS share FROM orders");
            engine.manualSource().begin().insert("orders", 1, "north", 1).commit("t1");
            Attachment listener = engine.listen("shares", revision -> {}, delta -> {});
            assertThat(engine.lookup("shares", 1)).isPresent();
            engine.manualSource().begin().insert("orders", 2, "north", 0).commit("t2");

            assertThat(listener.ended())
                    .failsWithin(PATIENCE)
                    .withThrowableThat()
                    .withMessageContaining("division by zero");
            assertThat(errorOf(() -> engine.lookup("shares", 1)).code()).isEqualTo(ErrorCode.DIVISION_BY_ZERO);
            assertThatThrownBy(() -> engine.awaitVisible("shares", FlowEngine.DEFAULT_SOURCE, "t2", PATIENCE))
                    .hasMessageStartingWith("DIVISION_BY_ZERO: division by zero");
        }
    }

    @Test
    void closingEndsEveryWaitAndLetsAListenerFinishItsLookups() {
        List<Object> found = new CopyOnWriteArrayList<>();
        FlowEngine engine = FlowEngine.inMemory()
                .notices(notice -> {
                    throw new IllegalStateException("a taker of notices that throws");
                })
                .open();
        engine.activate(ORDERS + REVENUE);
        ManualSource shop = engine.manualSource();
        CompletableFuture<Boolean> isClosing = new CompletableFuture<>();
        engine.listen(
                "revenue",
                revision -> isClosing.join(),
                delta -> found.add(engine.lookup("revenue", "north").isPresent()));
        shop.begin().insert("orders", 1, "north", 1).commit("t1");
        shop.begin();
        ViewReader reader = engine.reader("unknown");
        Executor threads = task -> new Thread(task).start();
        CompletableFuture<?> reading = CompletableFuture.runAsync(() -> reader.newest(Duration.ofDays(1)), threads);
        CompletableFuture<?> writing = CompletableFuture.runAsync(shop::begin, threads)
                .whenComplete((result, error) -> isClosing.complete(true));

        engine.close();

        assertThat(writing).failsWithin(PATIENCE).withThrowableThat().withMessageContaining("closed");
        assertThat(reading).failsWithin(PATIENCE).withThrowableThat().withMessageContaining("closed");
        assertThat(found).containsExactly(true);
    }

    @Test
    void anInterruptedCallerDoesNoHarm() {
        try (FlowEngine engine = open(FlowEngine.at(folder))) {
            Thread.currentThread().interrupt();
            engine.manualSource().begin().insert("orders", 1, "north", 1).commit("t1");

            assertThat(Thread.interrupted()).isTrue();
            assertThat(engine.lookup("revenue", "north")).isPresent();
        }
    }

    @Test
    void closingLeavesNoThreadAndNoFileEvenFromWithinAListener() throws IOException {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        FlowEngine engine = open(FlowEngine.at(folder));
        engine.manualSource().begin().insert("orders", 1, "north", 1).commit("t1");
        engine.lookup("revenue", "north");
        ViewReader reader = engine.reader("revenue");
        try (RelationalRevision first = reader.oldest(Duration.ZERO).orElseThrow()) {
            assertThat(reader.next(first.manifest().position(), Duration.ZERO)).isInstanceOf(Next.Delta.class);
        }
        engine.manualSource().begin().insert("orders", 2, "left open", 1);
        assertThat(openFiles()).isNotEmpty();

        assertThat(engine.listen("revenue", revision -> engine.close(), delta -> {})
                        .ended())
                .succeedsWithin(PATIENCE);

        await().atMost(PATIENCE)
                .pollInSameThread()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> !before.contains(thread))
                        .isEmpty());
        assertThat(openFiles()).isEmpty();
        assertThatThrownBy(engine::manualSource).hasMessage("the engine is closed");
    }

    private List<Path> openFiles() throws IOException {
        List<Path> open = new ArrayList<>();
        for (Path descriptor : Disk.list(Path.of("/proc/self/fd"))) {
            if (Files.exists(descriptor) && Files.readSymbolicLink(descriptor).startsWith(folder)) {
                open.add(descriptor);
            }
        }
        return open;
    }

    @Test
    void aTypedPlanIsTheSqlThatItStandsFor() {
        Table orders = Table.named("orders");
        Value<String> region = orders.column("region");
        Value<BigDecimal> total = orders.column("total");
        Plan large = Plan.from(orders)
                .where(Value.not(region.is(Value.of("it's"))))
                .groupBy(region)
                .having(total.sum().isAbove(Value.of(BigDecimal.TEN)))
                .select(region, Value.countRows().as("Or\"ders"));
        Table totals = large.as("l");
        Plan joined = Plan.from(orders)
                .leftJoin(totals, totals.<String>column("region").is(region))
                .select(
                        orders.column("id"),
                        totals.<Long>column("Or\"ders").orElse(Value.of(0L)).as("peers"));

        assertThat(large.asView("large")).isEqualTo("""
                CREATE MATERIALIZED VIEW "large" AS SELECT "orders"."region" AS "region", count(*) AS "Or""ders" \
                FROM "orders" AS "orders" WHERE (NOT ("orders"."region" = CAST('it''s' AS text))) GROUP BY "orders"."region" \
                HAVING (CAST(sum("orders"."total") AS numeric) > CAST('10' AS numeric));""");
        try (FlowEngine engine = open(FlowEngine.inMemory())) {
            engine.activate("joined", joined);
            engine.manualSource()
                    .begin()
                    .insert("orders", 1, "north", 6)
                    .insert("orders", 2, "north", 6)
                    .insert("orders", 3, "it's", 60)
                    .commit("t1");

            assertThat(engine.lookup("joined", 1).orElseThrow().get("peers")).isEqualTo(2L);
            assertThat(engine.lookup("joined", 3).orElseThrow().get("peers")).isEqualTo(0L);
        }
    }
}
