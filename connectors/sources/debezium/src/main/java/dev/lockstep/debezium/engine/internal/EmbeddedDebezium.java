package dev.lockstep.debezium.engine.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import java.io.IOException;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * A running Debezium engine, which connects a connector's client and keeps it streaming. The caller takes the events from that
 * client, since the engine's own queue is polled. The engine interrupts its threads, which must therefore never touch the store.
 */
public final class EmbeddedDebezium implements AutoCloseable {
    private final Consumer<Throwable> whenEnded;
    private final DebeziumEngine<RecordChangeEvent<SourceRecord>> engine;
    private final Thread thread;

    /** True once the engine polls, or false if it ended before. It cannot be closed until then. */
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();

    private volatile boolean hasEnded;

    private EmbeddedDebezium(Properties settings, Consumer<Throwable> whenEnded) {
        this.whenEnded = whenEnded;
        engine = DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
                .using(settings)
                .using(EmbeddedDebezium.class.getClassLoader())
                .using(new DebeziumEngine.ConnectorCallback() {
                    @Override
                    public void pollingStarted() {
                        started.complete(true);
                    }
                })
                .using((success, message, failure) -> end(failure))
                .notifying((records, committer) -> {})
                .build();
        thread = new Thread(engine, "lockstep-debezium");
    }

    /** @param whenEnded takes, on the engine's thread, what the connector has thrown, or else an outage */
    public static EmbeddedDebezium start(Properties settings, Consumer<Throwable> whenEnded) {
        EmbeddedDebezium debezium = new EmbeddedDebezium(settings, whenEnded);
        debezium.thread.start();
        return debezium;
    }

    private void end(@Nullable Throwable failure) {
        hasEnded = true;
        started.complete(false);
        if (failure != null && started.join()) {
            whenEnded.accept(failure);
        } else {
            // All that Debezium checks at its start held a moment ago, so the next attempt will name the cause.
            String reason = failure == null ? "" : ": " + LockstepException.plainMessageOf(failure);
            whenEnded.accept(ErrorCode.SOURCE_UNAVAILABLE.error("Debezium stopped" + reason));
        }
    }

    @Override
    public void close() {
        try {
            if (started.join() && !hasEnded) {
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
