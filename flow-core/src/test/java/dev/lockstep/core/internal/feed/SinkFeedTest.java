package dev.lockstep.core.internal.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.Attachment;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.Transaction;
import dev.lockstep.format.Manifest;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the engine does with a sink of a user's own, which notes each call once it is committed. */
class SinkFeedTest implements SinkConnector {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final FlowEngine engine =
            FlowEngine.inMemory().notices(notice -> {}).open();
    private final Map<String, Position> positions = new ConcurrentHashMap<>();
    private final List<String> committed = new CopyOnWriteArrayList<>();
    private volatile Consumer<String> trouble = call -> {};
    private Attachment attachment;

    @BeforeEach
    void publish() {
        engine.activate("""
                CREATE TABLE t (n int PRIMARY KEY);
                CREATE MATERIALIZED VIEW a AS TABLE t;
                CREATE MATERIALIZED VIEW b AS SELECT 6 / n AS share FROM t""");
        engine.manualSource();
        attachment = engine.publishTo(this);
        awaitCommitted("replace a 0", "replace b 0");
    }

    @AfterEach
    void close() {
        attachment.close();
        engine.close();
    }

    private void insert(int n) {
        try (Transaction transaction = engine.manualSource().begin()) {
            transaction.insert("t", n).commit("t" + n);
        }
    }

    private void awaitCommitted(String... calls) {
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(5))
                .untilAsserted(() -> assertThat(committed).containsExactlyInAnyOrder(calls));
        committed.clear();
    }

    @Test
    void itIsToldOfEachTurnInAViewsLife() {
        insert(0);
        awaitCommitted("append a 1", "fail b");
        engine.retire("b");
        awaitCommitted("retire b");
        engine.rebuild("a");
        awaitCommitted("replace a 0");
        engine.activate("CREATE MATERIALIZED VIEW b AS SELECT count(*) FROM t");
        awaitCommitted("replace b 0");
    }

    @Test
    void afterAnOutageItGetsWhatWasNotCommitted() {
        AtomicBoolean isDown = new AtomicBoolean(true);
        trouble = call -> {
            if (call.equals("append b 1") && isDown.getAndSet(false)) {
                throw ErrorCode.SINK_UNAVAILABLE.error("down");
            }
        };
        insert(1);

        awaitCommitted("append a 1", "append b 1");
        assertThat(isDown).isFalse();
    }

    @Test
    void aViewThatItRefusesIsLeftOutUntilItIsTaken() {
        trouble = call -> {
            if (call.startsWith("append a")) {
                throw ErrorCode.SINK_VIEW_FAILED.error("too wide");
            }
        };
        insert(1);
        await().atMost(PATIENCE).until(() -> committed.containsAll(List.of("fail a", "append b 1")));

        trouble = call -> {};
        await().atMost(PATIENCE).until(() -> committed.contains("append a 1"));
    }

    @Test
    void anExceptionOfItsOwnStopsItAndIsNotCalledABugOfTheEngines() {
        IllegalStateException bug = new IllegalStateException("oops");
        trouble = call -> {
            throw bug;
        };
        insert(1);

        assertThat(attachment.ended())
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .havingCause()
                .isInstanceOfSatisfying(LockstepException.class, error -> {
                    assertThat(error.code()).isEqualTo(ErrorCode.SINK_FAILED);
                    assertThat(error.facts()).containsEntry(Fact.SINK, "notes").containsEntry(Fact.VIEW, "a");
                    assertThat(error).hasCause(bug);
                });
        insert(2);
        assertThat(engine.lookup("a", 2)).isPresent();
    }

    @Override
    public String name() {
        return "notes";
    }

    @Override
    public Sink open(SinkContext context) {
        return new Sink() {
            private final List<Runnable> pending = new ArrayList<>();

            @Override
            public Optional<Position> position(String view) {
                return Optional.ofNullable(positions.get(view));
            }

            @Override
            public void replace(RelationalRevision revision) {
                note("replace", revision.manifest());
            }

            @Override
            public void append(Next.Delta delta) {
                note("append", delta.manifest());
            }

            private void note(String verb, Manifest manifest) {
                pending.add(() -> positions.put(manifest.view(), manifest.position()));
                note(verb + " " + manifest.view() + " " + manifest.revision());
            }

            private void note(String call) {
                trouble.accept(call);
                pending.add(() -> committed.add(call));
            }

            @Override
            public void retire(String view) {
                pending.add(() -> positions.remove(view));
                note("retire " + view);
            }

            @Override
            public void fail(String view, LockstepException cause) {
                note("fail " + view);
            }

            @Override
            public void commit() {
                pending.forEach(Runnable::run);
                pending.clear();
            }

            @Override
            public void close() {}
        };
    }
}
