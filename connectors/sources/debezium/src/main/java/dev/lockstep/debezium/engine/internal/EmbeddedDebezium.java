package dev.lockstep.debezium.engine.internal;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import io.debezium.engine.spi.OffsetCommitPolicy;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * A running Debezium engine. It interrupts its own threads, which must therefore never touch the store, so each batch
 * crosses to the caller's thread. The engine waits there until the batch is durable, and only then acknowledges it.
 */
public final class EmbeddedDebezium implements AutoCloseable {
    private final Predicate<SourceRecord> endsTransaction;
    private final Function<Throwable, LockstepException> failures;
    private final DebeziumEngine<RecordChangeEvent<SourceRecord>> engine;
    private final Thread thread;
    private final BlockingQueue<Batch> batches = new LinkedBlockingQueue<>(1);
    /** True once the engine polls, or false if it ended before. It cannot be closed until then. */
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();

    private final CompletableFuture<LockstepException> ended = new CompletableFuture<>();

    /** Records in the log's order. A transaction may span any number of batches. */
    public record Batch(List<SourceRecord> records, CountDownLatch flushed, CompletableFuture<Boolean> handled) {
        /**
         * Call it when every transaction that ends in this batch is durable. It waits for the engine to take note, since
         * closing the engine before that would leave the slot behind.
         */
        public void acknowledge() {
            flushed.countDown();
            handled.join();
        }
    }

    private EmbeddedDebezium(
            Properties settings,
            Predicate<SourceRecord> endsTransaction,
            Function<Throwable, LockstepException> failures) {
        this.endsTransaction = endsTransaction;
        this.failures = failures;
        engine = DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
                .using(settings)
                .using(EmbeddedDebezium.class.getClassLoader())
                .using(OffsetCommitPolicy.always())
                .using(new DebeziumEngine.ConnectorCallback() {
                    @Override
                    public void pollingStarted() {
                        started.complete(true);
                    }
                })
                .using((success, message, failure) -> end(failure))
                .notifying(this::handOver)
                .build();
        thread = new Thread(engine, "lockstep-debezium");
    }

    /**
     * @param endsTransaction the records whose offsets may be acknowledged to the source
     * @param failures catalogues what the connector throws
     */
    public static EmbeddedDebezium start(
            Properties settings,
            Predicate<SourceRecord> endsTransaction,
            Function<Throwable, LockstepException> failures) {
        EmbeddedDebezium debezium = new EmbeddedDebezium(settings, endsTransaction, failures);
        debezium.thread.start();
        return debezium;
    }

    /** The next batch, if one comes soon. Throws once the engine has failed. */
    public Optional<Batch> poll() {
        if (ended.isDone()) {
            throw ended.join();
        }
        try {
            return Optional.ofNullable(batches.poll(StopSignal.TICK.toNanos(), TimeUnit.NANOSECONDS));
        } catch (InterruptedException e) {
            throw StopSignal.Stopped.byInterrupt();
        }
    }

    private void handOver(
            List<RecordChangeEvent<SourceRecord>> events,
            DebeziumEngine.RecordCommitter<RecordChangeEvent<SourceRecord>> committer)
            throws InterruptedException {
        Batch batch = new Batch(
                events.stream().map(RecordChangeEvent::record).toList(),
                new CountDownLatch(1),
                new CompletableFuture<>());
        try {
            batches.put(batch);
            batch.flushed().await();
            markLastTransaction(events, committer);
        } finally {
            batch.handled().complete(true);
        }
    }

    private void markLastTransaction(
            List<RecordChangeEvent<SourceRecord>> events,
            DebeziumEngine.RecordCommitter<RecordChangeEvent<SourceRecord>> committer)
            throws InterruptedException {
        for (int i = events.size() - 1; i >= 0; i--) {
            if (endsTransaction.test(events.get(i).record())) {
                committer.markProcessed(events.get(i));
                break;
            }
        }
        committer.markBatchFinished();
    }

    private void end(@Nullable Throwable failure) {
        started.complete(false);
        if (failure != null && started.join()) {
            ended.complete(failures.apply(failure));
        } else {
            // All that Debezium checks at its start held a moment ago, so the next attempt will name the cause.
            String reason = failure == null ? "" : ": " + LockstepException.plainMessageOf(failure);
            ended.complete(ErrorCode.SOURCE_UNAVAILABLE.error("Debezium stopped" + reason));
        }
    }

    @Override
    public void close() {
        try {
            if (started.join() && !ended.isDone()) {
                stopEngine();
            }
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void stopEngine() {
        try {
            engine.close();
            // Closed before its polling task has begun to run, the engine would wait for that task for ever.
            thread.interrupt();
        } catch (IOException | IllegalStateException e) {
            // It has just failed, and is closing itself.
        }
    }
}
