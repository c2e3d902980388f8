package dev.lockstep.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.revisions.ArrowBatches;
import dev.lockstep.revisions.Replica;
import dev.lockstep.revisions.StoreReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The reader of the revisions module, beside an engine that writes. */
class StoreReaderTest {
    @TempDir
    Path folder;

    private FlowEngine engine;
    private StoreReader store;

    @BeforeEach
    void open() {
        engine = FlowEngineTest.open(FlowEngine.at(folder.resolve("store")));
        store = StoreReader.open(folder.resolve("store"));
        order(1, "north");
    }

    @AfterEach
    void close() {
        engine.close();
    }

    private void order(int id, String region) {
        engine.manualSource().begin().insert("orders", id, region, id).commit("t" + id);
    }

    private Position position(String view) {
        try (RelationalRevision revision = store.newest(view)) {
            return Position.parse(revision.manifest().position().toString());
        }
    }

    @Test
    void aPositionIsAnsweredWithADeltaOrWithWhyThereIsNone() {
        engine.activate("CREATE MATERIALIZED VIEW shares AS SELECT id, 6 / (total - 3) AS share FROM orders");
        Position saved = position("shares");
        try (ViewReader reader = store.reader("shares")) {
            assertThat(reader.next(saved, Duration.ZERO)).isEqualTo(new Next.Pending());
            order(2, "north");
            order(3, "north");

            Next.Delta delta = (Next.Delta) reader.next(saved, Duration.ZERO);
            assertThat(delta.changes())
                    .singleElement()
                    .satisfies(change -> assertThat(change.after().key()).containsExactly(2));
            assertThat(reader.next(saved, Duration.ZERO)).as("asked again").isInstanceOf(Next.Delta.class);
            Position last = delta.manifest().position();
            assertThat(((Next.Failed) reader.next(last, Duration.ZERO)).cause().code())
                    .isEqualTo(ErrorCode.DIVISION_BY_ZERO);

            Position forged = new Position(saved.identity(), saved.revision(), last.chain(), "");
            assertThat(((Next.Reset) reader.next(forged, Duration.ZERO)).reason())
                    .isEqualTo(Next.Reason.DIVERGED);

            engine.replace("CREATE MATERIALIZED VIEW shares AS SELECT id FROM orders");
            assertThat(((Next.Reset) reader.next(last, Duration.ZERO)).reason()).isEqualTo(Next.Reason.REBUILT);

            engine.retire("shares");
            assertThat(reader.next(last, Duration.ZERO)).isEqualTo(new Next.Retired());
        }
    }

    @Test
    void aReplicaStartsOverWhenRetentionOvertakesIt() {
        Position saved = position("revenue");
        try (ViewReader reader = store.reader("revenue")) {
            engine.close();
            engine = FlowEngineTest.open(FlowEngine.at(folder.resolve("store")).retain(Duration.ofDays(1), 1000));
            Replica replica = new Replica(reader);
            assertThat(replica.advance(Duration.ZERO)).isTrue();
            IntStream.rangeClosed(2, 100).forEach(id -> order(id, "north"));
            engine.close();

            assertThat(((Next.Reset) reader.next(saved, Duration.ZERO)).reason())
                    .isEqualTo(Next.Reason.COLLECTED);
            assertThat(replica.advance(Duration.ZERO)).isTrue();
            assertThat(replica.get("north").orElseThrow().get("revenue")).isEqualTo(new BigDecimal("5050.00"));
        }
    }

    @Test
    void aBlockedReaderIsWokenAndItsReplicaShowsOnlyWholeTransactions() {
        engine.activate("CREATE MATERIALIZED VIEW regions AS SELECT region FROM orders");
        try (ViewReader reader = store.reader("regions")) {
            Replica replica = new Replica(reader);
            replica.advance(Duration.ZERO);
            CompletableFuture<Void> follower = CompletableFuture.runAsync(() -> {
                while (replica.manifest().orElseThrow().revision() < 200) {
                    assertThat(replica.advance(FlowEngineTest.PATIENCE)).isTrue();
                }
            });
            for (int pair = 1; pair <= 200; pair++) {
                engine.manualSource()
                        .begin()
                        .insert("orders", 2 * pair, "twin", 0)
                        .insert("orders", 2 * pair + 1, "twin", 0)
                        .commit("t" + pair);
                assertThat(replica.<Long>read(held -> held.rows().size()
                                - 2 * held.manifest().orElseThrow().revision()))
                        .isEqualTo(1);
            }

            assertThat(follower).succeedsWithin(FlowEngineTest.PATIENCE);
            assertThat(replica.rows()).hasSize(401);
        }
    }

    @Test
    void severalViewsAreReadAtOneVersion() {
        order(2, "south");
        engine.activate("CREATE MATERIALIZED VIEW counted AS SELECT count(*) FROM orders");
        order(3, "east");
        long version = store.commonVersion("revenue", "counted");
        order(4, "west");

        try (RelationalRevision revenue = store.atVersion("revenue", version);
                RelationalRevision counted = store.atVersion("counted", version)) {
            assertThat(revenue.rows()).extracting(row -> row.get("region")).containsExactly("east", "north", "south");
            assertThat(counted.rows()).extracting(row -> row.get(0)).containsExactly(3L);
            assertThat(counted.manifest().revision()).isEqualTo(1);
        }
        assertThat(store.views()).containsExactly("revenue", "counted");
    }

    @Test
    void aLargeRevisionComesInBatchesAndADamagedDeltaNotAtAll() throws IOException {
        Position before = position("revenue");
        Transaction load = engine.manualSource().begin();
        IntStream.range(100, 10_100).forEach(id -> load.insert("orders", id, id + "x".repeat(600), 1));
        load.commit("load");
        assertThat(engine.lookup("revenue", 5000 + "x".repeat(600))).isPresent();
        engine.close();

        List<Integer> batches = new ArrayList<>();
        try (RelationalRevision revision = store.newest("revenue");
                BufferAllocator allocator = new RootAllocator();
                ArrowReader arrow = ArrowBatches.of(revision, allocator)) {
            while (arrow.loadNextBatch()) {
                batches.add(arrow.getVectorSchemaRoot().getRowCount());
            }
            assertThat(revision.rows()).as("read a second time").hasSize(10_001);
        }
        assertThat(batches).containsExactly(4096, 4096, 1809);

        Path newest = Collections.max(Disk.list(folder.resolve("store/views/" + before.identity() + "/deltas")));
        byte[] bytes = Files.readAllBytes(newest);
        bytes[bytes.length - 100] ^= 1;
        Files.write(newest, bytes);
        try (ViewReader reader = store.reader("revenue")) {
            assertThat(FlowEngineTest.errorOf(() -> reader.next(before, Duration.ZERO))
                            .code())
                    .isEqualTo(ErrorCode.STORE_DAMAGED);
        }
    }
}
