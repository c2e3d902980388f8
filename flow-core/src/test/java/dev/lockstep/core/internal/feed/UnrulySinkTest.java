package dev.lockstep.core.internal.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.Attachment;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.Transaction;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A sink that throws or hangs harms neither the engine nor another sink. */
class UnrulySinkTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final List<String> notices = new CopyOnWriteArrayList<>();
    private final FlowEngine engine =
            FlowEngine.inMemory().notices(notices::add).open();
    private final CountingSink sound = new CountingSink("sound", () -> {}, () -> {});
    private final CompletableFuture<Boolean> isHanging = new CompletableFuture<>();
    private final CompletableFuture<Boolean> released = new CompletableFuture<>();

    @BeforeEach
    void activate() {
        engine.activate("CREATE TABLE t (n int PRIMARY KEY); CREATE MATERIALIZED VIEW a AS TABLE t");
        engine.manualSource();
    }

    @AfterEach
    void close() {
        released.complete(true);
        engine.close();
    }

    private void hang() {
        isHanging.complete(true);
        released.join();
    }

    private void requireDelivery() {
        await().atMost(PATIENCE).until(() -> sound.committed.get() == 0);
        try (Transaction transaction = engine.manualSource().begin()) {
            transaction.insert("t", 1).commit("t1");
        }
        await().atMost(PATIENCE).until(() -> sound.committed.get() == 1);
    }

    /** Code in another JVM language throws checked exceptions without declaring them. */
    static Stream<Throwable> bugs() {
        return Stream.of(new IOException("checked"), new AssertionError("unreachable"), new StackOverflowError());
    }

    @ParameterizedTest
    @MethodSource("bugs")
    void whateverItThrowsEndsItAlone(Throwable bug) {
        Attachment unruly = engine.publishTo(
                new CountingSink("unruly", () -> UnrulySinkTest.<RuntimeException>throwUndeclared(bug), () -> {}));
        engine.publishTo(sound);

        assertThat(unruly.ended())
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .havingCause()
                .isInstanceOfSatisfying(LockstepException.class, error -> {
                    assertThat(error.code()).isEqualTo(ErrorCode.SINK_FAILED);
                    assertThat(error.getCause()).isSameAs(bug);
                });
        requireDelivery();
    }

    @SuppressWarnings("unchecked") // The cast is what hides the exception's class from the compiler.
    private static <T extends Throwable> void throwUndeclared(Throwable thrown) throws T {
        throw (T) thrown;
    }

    @Test
    void anAbortThatThrowsKeepsNothingElseFromStopping() {
        Attachment unruly = engine.publishTo(new CountingSink("unruly", this::hang, () -> {
            released.complete(true);
            throw new IllegalStateException("closed already");
        }));
        Attachment other = engine.publishTo(sound);
        assertThat(isHanging).succeedsWithin(PATIENCE);
        requireDelivery();

        engine.stop();

        assertThat(other.ended()).succeedsWithin(PATIENCE);
        assertThat(unruly.ended()).succeedsWithin(PATIENCE);
        assertThat(notices)
                .filteredOn(notice -> notice.contains("closed already"))
                .hasSize(1);
    }

    /** Some drivers close a connection only once its running statement has returned. */
    @Test
    void anAbortThatWaitsForTheBlockedCallKeepsNothingElseFromStopping() {
        Attachment unruly = engine.publishTo(new CountingSink("unruly", this::hang, released::join));
        Attachment other = engine.publishTo(sound);
        assertThat(isHanging).succeedsWithin(PATIENCE);
        requireDelivery();

        assertThat(CompletableFuture.runAsync(engine::stop)).succeedsWithin(PATIENCE);

        assertThat(other.ended()).succeedsWithin(PATIENCE);
        released.complete(true);
        assertThat(unruly.ended()).succeedsWithin(PATIENCE);
    }

    /** Keeps only the number of the last revision. */
    private static final class CountingSink implements SinkConnector, Sink {
        private final AtomicLong committed = new AtomicLong(-1);
        private final String name;
        private final Runnable beforeCommit;
        private final Runnable abort;
        private long given;

        CountingSink(String name, Runnable beforeCommit, Runnable abort) {
            this.name = name;
            this.beforeCommit = beforeCommit;
            this.abort = abort;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public Sink open(SinkContext context) {
            context.onAbort(abort);
            return this;
        }

        @Override
        public Optional<Position> position(String view) {
            return Optional.empty();
        }

        @Override
        public void replace(RelationalRevision revision) {
            given = revision.manifest().revision();
        }

        @Override
        public void append(Next.Delta delta) {
            given = delta.manifest().revision();
        }

        @Override
        public void retire(String view) {}

        @Override
        public void commit() {
            beforeCommit.run();
            committed.set(given);
        }

        @Override
        public void close() {}
    }
}
