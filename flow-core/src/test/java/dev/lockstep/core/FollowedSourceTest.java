package dev.lockstep.core;

import static dev.lockstep.core.FlowEngineTest.ORDERS;
import static dev.lockstep.core.FlowEngineTest.PATIENCE;
import static dev.lockstep.core.FlowEngineTest.REVENUE;
import static dev.lockstep.core.FlowEngineTest.errorOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.status.Health;
import dev.lockstep.core.status.SinkHealth;
import dev.lockstep.core.status.ViewOutcome;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceTable;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The engine as the {@code run} command uses it, with a source and a sink that the test steers. */
class FollowedSourceTest {
    private static final FlowDefinition FLOW = FlowDefinition.of(ORDERS + REVENUE);

    @TempDir
    Path home;

    private final List<String> notices = new CopyOnWriteArrayList<>();

    /** Commits the orders up to a number, once it may connect. */
    private static final class Orders implements Source {
        final CountDownLatch mayConnect = new CountDownLatch(1);
        final CompletableFuture<Boolean> end = new CompletableFuture<>();
        private final int last;

        Orders(int last) {
            this.last = last;
        }

        static SourceConnector upTo(int last) {
            Orders orders = new Orders(last);
            orders.mayConnect.countDown();
            return context -> orders;
        }

        @Override
        public void run(SourceContext context, boolean untilIdle) throws InterruptedException {
            mayConnect.await();
            context.monitor().up();
            if (context.store().position().isEmpty()) {
                context.writer().beginSnapshot(context.store().wanted());
                context.writer().commitSnapshot(Instant.EPOCH, "0");
            }
            SourceTable orders = context.store().followed().get(0);
            ChangeBatch batch = context.writer().newBatch();
            for (int id = Integer.parseInt(context.store().position().orElseThrow()) + 1; id <= last; id++) {
                batch.insert(orders, id, "region " + id, 1).commit("t" + id, Instant.EPOCH, Integer.toString(id));
            }
            context.writer().write(batch);
            context.writer().flush();
            if (!untilIdle && !end.join()) {
                throw ErrorCode.SOURCE_SETUP.error("the orders are gone");
            }
        }

        @Override
        public void stop() {
            mayConnect.countDown();
            end.complete(true);
        }
    }

    /** Notes the revisions that it is given, and cannot be opened while it has a fault. */
    private static final class Destination implements SinkConnector, Sink {
        final List<Long> revisions = new CopyOnWriteArrayList<>();
        volatile Optional<ErrorCode> fault = Optional.empty();

        @Override
        public String name() {
            return "destination";
        }

        @Override
        public boolean keepsHistory() {
            return true;
        }

        @Override
        public Sink open(SinkContext context) {
            fault.ifPresent(code -> {
                throw code.error("the destination says no");
            });
            return this;
        }

        @Override
        public Optional<Position> position(String view) {
            return Optional.empty();
        }

        @Override
        public void replace(RelationalRevision revision) {
            revisions.add(revision.manifest().revision());
        }

        @Override
        public void append(Next.Delta delta) {
            revisions.add(delta.manifest().revision());
        }

        @Override
        public void retire(String view) {}

        @Override
        public void commit() {}

        @Override
        public void close() {}
    }

    private EngineBuilder builder() {
        return FlowEngine.at(home.resolve("store")).notices(notices::add);
    }

    @Test
    void aRunUntilIdleLeavesAllInTheViewsAndTheSinkAndTheNextGoesOn() {
        Destination sink = new Destination();
        try (FlowEngine engine = builder().follow(Orders.upTo(3), FLOW).build()) {
            engine.publishTo(sink);
            assertThatThrownBy(() -> engine.pause("revenue")).hasMessage("the engine has not been started");
            engine.runUntilIdle();
            assertThat(sink.revisions).containsExactly(0L, 1L, 2L, 3L);
            assertThat(engine.lookupPrefix("revenue")).hasSize(3);
            assertThatThrownBy(engine::start).hasMessage("the engine has been started already");
        }
        FlowEngine next = builder().maxRows(4).follow(Orders.upTo(5), FLOW).build();
        try (next) {
            next.runUntilIdle();
        }
        assertThat(next.failures()).extracting(LockstepException::code).containsExactly(ErrorCode.BUDGET_EXCEEDED);
    }

    @Test
    void changedSqlNeedsLeaveAndARefusedSourceMakesNoStore() {
        SourceConnector refused = context -> {
            throw ErrorCode.BAD_ARGUMENT.error("no such file");
        };
        assertThat(errorOf(() -> builder().follow(refused, FLOW).build()).plainMessage())
                .isEqualTo("no such file");
        assertThat(home.resolve("store")).doesNotExist();

        try (FlowEngine engine = builder().follow(Orders.upTo(2), FLOW).build()) {
            engine.runUntilIdle();
        }
        FlowDefinition changed =
                FlowDefinition.of(ORDERS + "CREATE MATERIALIZED VIEW revenue AS SELECT count(*) FROM orders");
        assertThat(errorOf(() -> builder().follow(Orders.upTo(2), changed).build())
                        .code())
                .isEqualTo(ErrorCode.VIEW_CHANGED);
        try (FlowEngine engine =
                builder().follow(Orders.upTo(2), changed).replaceChangedViews().build()) {
            engine.runUntilIdle();
            assertThat(engine.lookup("revenue").orElseThrow().get(0)).isEqualTo(2L);
        }
    }

    @Test
    void aRefusedSinkEndsTheRunAndIsThrownAndNotAlsoNoticed() {
        Destination sink = new Destination();
        sink.fault = Optional.of(ErrorCode.SINK_REFUSED);
        try (FlowEngine engine = builder().follow(Orders.upTo(1), FLOW).build()) {
            engine.publishTo(sink);
            assertThat(errorOf(engine::run).code()).isEqualTo(ErrorCode.SINK_REFUSED);
            assertThat(engine.health().sinks())
                    .extractingByKey("destination")
                    .extracting(SinkHealth::isUp)
                    .isEqualTo(false);
        }
        assertThat(notices).noneMatch(notice -> notice.contains("says no"));
    }

    @Test
    void aStopEndsARunAndSoDoesAnInterrupt() throws InterruptedException {
        for (boolean interrupts : List.of(false, true)) {
            try (FlowEngine engine = builder().follow(Orders.upTo(1), FLOW).build()) {
                CompletableFuture<Optional<ErrorCode>> end = new CompletableFuture<>();
                Thread runner = new Thread(() ->
                        end.complete(Optional.ofNullable(errorOf(engine::run)).map(LockstepException::code)));
                runner.start();
                assertThat(engine.awaitReady(PATIENCE)).isTrue();
                (interrupts ? (Runnable) runner::interrupt : (Runnable) engine::stop).run();
                assertThat(end)
                        .succeedsWithin(PATIENCE)
                        .isEqualTo(Optional.of(ErrorCode.INTERRUPTED).filter(unused -> interrupts));
                assertThat(engine.health().isReady()).isFalse();
            }
        }
    }

    @Test
    void healthFollowsTheSourceAndTheSinkInThisProcessAndAnother() throws InterruptedException {
        Orders source = new Orders(1);
        Destination sink = new Destination();
        sink.fault = Optional.of(ErrorCode.SINK_UNAVAILABLE);
        StoreClient client = StoreClient.at(home.resolve("store"));
        try (FlowEngine engine = builder().open()) {
            Attachment attached = engine.attach(context -> source);
            engine.publishTo(sink);
            assertThat(engine.activate(FLOW))
                    .extracting(ViewOutcome::describe)
                    .containsExactly("revenue is backfilling, and waits for a snapshot");
            assertThat(engine.awaitReady(Duration.ZERO)).isFalse();
            assertThat(flags(engine.health())).containsExactly(true, false, false);

            source.mayConnect.countDown();
            assertThat(engine.awaitReady(PATIENCE)).isTrue();
            await().atMost(PATIENCE).untilAsserted(() -> {
                Health health = client.status().health().orElseThrow();
                assertThat(flags(health)).containsExactly(true, true, true);
                assertThat(health.sinks().values())
                        .extracting(down -> down.problem().map(LockstepException::code))
                        .containsExactly(Optional.of(ErrorCode.SINK_UNAVAILABLE));
            });
            sink.fault = Optional.empty();
            await().atMost(PATIENCE)
                    .until(() -> engine.health().sinks().values().stream().anyMatch(SinkHealth::isUp));

            source.end.complete(false);
            assertThat(attached.ended()).failsWithin(PATIENCE);
            assertThat(flags(engine.health())).containsExactly(true, true, false);
            assertThat(engine.health().sources().values())
                    .singleElement()
                    .extracting(down -> down.problem().orElseThrow())
                    .asString()
                    .contains("the orders are gone");
            assertThatThrownBy(() -> engine.awaitReady(PATIENCE)).hasMessageContaining("the orders are gone");
        }
    }

    @Test
    void anErrorOfTheEngineItselfEndsTheRunAndSurvivesClosing() {
        Clock failsInTheBackground = ((InstantSource) () -> {
                    if (Thread.currentThread().getName().equals("lockstep-work")) {
                        throw ErrorCode.DISK_FULL.error("no room");
                    }
                    return Instant.EPOCH;
                })
                .withZone(ZoneOffset.UTC);
        FlowEngine engine = builder()
                .clock(failsInTheBackground)
                .follow(Orders.upTo(1), FLOW)
                .build();
        LockstepException error = errorOf(() -> {
            try (engine) {
                engine.run();
            }
        });
        assertThat(error.code()).isEqualTo(ErrorCode.DISK_FULL);
        assertThat(engine.health().isLive()).isFalse();
    }

    private static List<Boolean> flags(Health health) {
        return List.of(health.isLive(), health.hasStarted(), health.isReady());
    }

    @Test
    void aFollowedFlowKeepsTheTablesOfOtherSources() {
        String rates = "CREATE TABLE rates (currency text PRIMARY KEY)";
        for (int life = 1; life <= 2; life++) {
            try (FlowEngine engine = builder().follow(Orders.upTo(1), FLOW).open()) {
                engine.manualSource("rates", rates)
                        .begin()
                        .insert("rates", "c" + life)
                        .commit("t" + life);
                assertThat(engine.query("SELECT * FROM rates").toList()).hasSize(life);
            }
        }
    }
}
