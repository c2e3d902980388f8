package dev.lockstep.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.internal.ManualClock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A call is not spoilt by what happens to the engine at the same moment. */
class OverlappingCallsTest {
    private final ManualClock clock = new ManualClock();
    private final FlowEngine engine =
            FlowEngine.inMemory().clock(clock).notices(notice -> {}).open();
    private final ManualSource source =
            engine.manualSource(FlowEngine.DEFAULT_SOURCE, "CREATE TABLE events (id int PRIMARY KEY, at timestamptz)");

    @AfterEach
    void close() {
        engine.close();
    }

    @Test
    void readsByNameGoOnThroughRebuilds() throws InterruptedException {
        engine.activate("CREATE MATERIALIZED VIEW ids AS SELECT id FROM events");
        source.begin().insert("events", 1, null).commit("t1");
        CompletableFuture<Void> rebuilds =
                CompletableFuture.runAsync(() -> IntStream.range(0, 25).forEach(unused -> {
                    engine.rebuild("ids");
                    LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
                }));

        do {
            assertThat(engine.lookup("ids", 1)).isPresent();
            assertThat(engine.query("SELECT id FROM ids").toList()).hasSize(1);
            assertThat(engine.awaitVisible("ids", FlowEngine.DEFAULT_SOURCE, "t2", Duration.ZERO))
                    .isFalse();
        } while (!rebuilds.isDone());
        rebuilds.join();
    }

    @Test
    void aTableThatIsDeclaredDuringATransactionStartsWhenThatEnds() {
        try (Transaction open = source.begin()) {
            engine.activate("CREATE TABLE tags (id int); CREATE MATERIALIZED VIEW tagged AS SELECT count(*) FROM tags");
            open.insert("events", 1, null).commit("t1");
        }

        assertThat(engine.lookup("tagged").orElseThrow().getLong("count")).isZero();
        assertThat(source.lastTransaction()).contains("t1");
    }

    @Test
    void aViewFollowsAClockThatJumpsOnceRightAfterACommit() {
        engine.activate(
                "CREATE MATERIALIZED VIEW recent AS SELECT id FROM events WHERE at > now() - interval '1 hour'");
        source.begin().insert("events", 1, clock.instant()).commit("t1");

        clock.advance(Duration.ofHours(2));

        await().atMost(Duration.ofSeconds(30))
                .until(() -> engine.lookup("recent", 1).isEmpty());
    }

    @Test
    void aWaitThatRetentionOvertakesFindsNoDamage() throws InterruptedException {
        try (FlowEngine brief = FlowEngine.inMemory()
                .retain(Duration.ZERO, 0)
                .notices(notice -> {})
                .open()) {
            brief.activate("CREATE TABLE t (id int PRIMARY KEY); CREATE MATERIALIZED VIEW ids AS SELECT id FROM t");
            ManualSource writer = brief.manualSource();
            CompletableFuture<Void> writes = CompletableFuture.runAsync(() -> {
                for (int id = 1; id <= 1000; id++) {
                    writer.begin().insert("t", id).commit("t" + id);
                    if (id % 50 == 0) {
                        brief.rebuild("ids");
                    }
                }
            });

            do {
                assertThat(brief.awaitVisible("ids", FlowEngine.DEFAULT_SOURCE, "never", Duration.ZERO))
                        .isFalse();
            } while (!writes.isDone());
            writes.join();
        }
    }
}
