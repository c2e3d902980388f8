package dev.lockstep.core;

import static dev.lockstep.core.FlowEngineTest.PATIENCE;
import static dev.lockstep.core.FlowEngineTest.errorOf;
import static dev.lockstep.core.FlowEngineTest.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.query.RowsRequest;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.StoreReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An interrupt is never a storage failure, harms nothing, and leaves the thread's flag set. */
class InterruptsTest {
    @TempDir
    Path home;

    @AfterEach
    void clearFlag() {
        Thread.interrupted();
    }

    @Test
    void readsAreRefusedAndChangesGoThrough() throws InterruptedException {
        Path folder = home.resolve("store");
        StoreClient client = StoreClient.at(folder);
        Thread.currentThread().interrupt();
        try (FlowEngine engine = open(FlowEngine.at(folder))) {
            engine.manualSource()
                    .begin()
                    .insert("orders", Map.of("id", 1, "region", "north"))
                    .commit("t1");
            engine.pin("revenue", "audit");
            engine.pause("revenue");
            engine.resume("revenue");
            engine.listen("revenue", revision -> {}, delta -> {}).close();
            assertThat(engine.failures()).isEmpty();
            assertThat(engine.health().isLive()).isTrue();
            assertThat(Thread.interrupted()).isTrue();

            ViewReader reader = engine.reader("revenue");
            Map<String, ThrowingCallable> reads = new TreeMap<>(Map.of(
                    "lookup", () -> engine.lookup("revenue", "north"),
                    "prefix", () -> engine.lookupPrefix("revenue"),
                    "reader", () -> reader.newest(Duration.ZERO).orElseThrow().close(),
                    "store reader",
                            () -> StoreReader.open(folder).newest("revenue").close(),
                    "rows", () -> client.rows(RowsRequest.of("revenue")).close(),
                    "command", () -> client.unpin("revenue", "other")));
            for (FlowStore store : List.of(engine, client)) {
                reads.put("status of " + store, store::status);
                reads.put(
                        "query of " + store,
                        () -> store.query("SELECT * FROM orders").close());
                reads.put("explain of " + store, () -> store.explain("revenue"));
                reads.put("verify of " + store, store::verify);
                reads.put("backup of " + store, () -> store.backup(Files.createTempDirectory(home, "backup")));
            }
            reads.forEach((name, read) -> {
                Thread.currentThread().interrupt();
                LockstepException error = catchThrowableOfType(LockstepException.class, read);
                assertThat(Thread.interrupted()).as(name).isTrue();
                assertThat(error).as(name).extracting(LockstepException::code).isEqualTo(ErrorCode.INTERRUPTED);
                assertThatCode(read).as(name).doesNotThrowAnyException();
            });

            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> engine.awaitReady(PATIENCE)).isInstanceOf(InterruptedException.class);
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> engine.awaitVisible("revenue", FlowEngine.DEFAULT_SOURCE, "t1", PATIENCE))
                    .isInstanceOf(InterruptedException.class);
            assertThat(engine.awaitReady(PATIENCE)).isTrue();
            Thread.currentThread().interrupt();
        }
        assertThat(Thread.interrupted()).isTrue();
        assertThat(client.verify()).isEmpty();
    }

    @Test
    void anInterruptEndsAQueryThatIsComputing() {
        try (FlowEngine engine = open(FlowEngine.at(home))) {
            Transaction orders = engine.manualSource().begin();
            IntStream.range(0, 1000).forEach(id -> orders.insert("orders", id, "north", id));
            orders.commit("t1");
            CompletableFuture<List<Object>> outcome = new CompletableFuture<>();
            Thread caller = new Thread(() -> outcome.complete(List.of(
                    errorOf(() -> engine.query(
                                    "SELECT sum(a.total * b.total + c.total * a.id) FROM orders a, orders b, orders c"))
                            .code(),
                    Thread.interrupted())));
            caller.start();
            await().atMost(PATIENCE).until(() -> caller.getState() == Thread.State.WAITING);
            caller.interrupt();

            assertThat(outcome).succeedsWithin(PATIENCE).isEqualTo(List.of(ErrorCode.INTERRUPTED, true));
            engine.manualSource().begin().insert("orders", 1000, "south", 1).commit("t2");
            assertThat(engine.lookup("revenue", "south")).isPresent();
        }
    }

    /** The index is larger than its memory, so that an interrupt can close one of its files under another caller. */
    @Test
    void interruptsAtAnyMomentLeaveALargeIndexUsable() throws InterruptedException {
        int rows = 180;
        try (FlowEngine engine = FlowEngine.at(home).notices(notice -> {}).open()) {
            engine.activate(
                    "CREATE TABLE t (id int PRIMARY KEY); CREATE MATERIALIZED VIEW v AS SELECT id, repeat('x', 100000) FROM t");
            Transaction load = engine.manualSource().begin();
            IntStream.range(0, rows).forEach(id -> load.insert("t", id));
            load.commit("t1");
            assertThat(engine.lookupPrefix("v")).hasSize(rows);

            for (int round = 1; round <= 3; round++) {
                CompletableFuture<ErrorCode> end = new CompletableFuture<>();
                CountDownLatch isReading = new CountDownLatch(1);
                Thread caller = new Thread(() -> end.complete(errorOf(() -> {
                            while (engine.lookupPrefix("v").size() == rows) {
                                isReading.countDown();
                            }
                        })
                        .code()));
                caller.start();
                isReading.await();
                LockSupport.parkNanos(round * 500_000L);
                caller.interrupt();
                assertThat(end).succeedsWithin(PATIENCE).isEqualTo(ErrorCode.INTERRUPTED);
                assertThat(engine.lookupPrefix("v")).hasSize(rows);
            }
        }
    }
}
