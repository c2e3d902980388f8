package dev.lockstep.debezium.json.internal.adapter;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceContext;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The source behind a {@code DebeziumAdapter}. It passes batches of records from Debezium's thread to the source's own,
 * because Debezium may interrupt its thread, and an interrupt would close the store's files.
 */
public final class AdapterSource {
    private static final long POLL_MILLIS = 50;
    private static final Duration SHORTEST_OUTAGE = Duration.ofSeconds(10);

    private record Batch(List<byte[]> values, CompletableFuture<Integer> settled) {}

    private final BlockingQueue<Batch> batches = new LinkedBlockingQueue<>();
    private final ConnectorSettings settings;
    private final AtomicBoolean isRunning = new AtomicBoolean();
    private volatile boolean stopped;
    private @Nullable Throwable ending;

    public AdapterSource(ConnectorSettings settings) {
        this.settings = settings;
    }

    /**
     * Waits until a source has taken these values, and tells how many from the start need never come again. A
     * tombstone is an empty value.
     *
     * @throws IllegalStateException if the source has stopped or failed
     */
    public int deliver(List<byte[]> values) throws InterruptedException {
        Batch batch = new Batch(values, new CompletableFuture<>());
        offer(batch);
        try {
            return batch.settled().get();
        } catch (ExecutionException e) {
            throw new IllegalStateException("Lockstep takes no more records", e.getCause());
        }
    }

    private synchronized void offer(Batch batch) {
        if (ending == null) {
            batches.add(batch);
        } else {
            batch.settled().completeExceptionally(ending);
        }
    }

    private synchronized void end(Throwable cause) {
        if (ending == null) {
            ending = cause;
        }
        for (Batch batch = batches.poll(); batch != null; batch = batches.poll()) {
            batch.settled().completeExceptionally(ending);
        }
    }

    /** Opens the source, which serves one run. */
    public Source open(Notices notices) {
        return new Source() {

            @Override
            public void run(SourceContext context, boolean untilIdle) {
                if (untilIdle || isRunning.getAndSet(true)) {
                    throw ErrorCode.BAD_ARGUMENT.error(
                            "an adapter is attached once and follows for good, since it cannot tell when Debezium is idle");
                }
                try {
                    follow(context, notices);
                } catch (RuntimeException | Error e) {
                    end(e);
                    throw e;
                }
                close();
            }

            @Override
            public void stop() {
                stopped = true;
            }

            @Override
            public void close() {
                stop();
                end(ErrorCode.ENGINE_STOPPED.error("the source has stopped"));
            }
        };
    }

    private void follow(SourceContext context, Notices notices) {
        AdapterTransactions records = new AdapterTransactions(context, settings, notices);
        // Without heartbeats, a quiet database and a dead connector look alike.
        long patienceNanos = settings.heartbeat().isZero()
                ? Long.MAX_VALUE
                : Math.max(3 * settings.heartbeat().toNanos(), SHORTEST_OUTAGE.toNanos());
        long contactNanos = System.nanoTime();
        context.monitor().up();
        while (!stopped) {
            records.refuseLateTables();
            Batch batch = nextBatch();
            if (batch != null) {
                context.monitor().up();
                take(batch, records);
                contactNanos = System.nanoTime();
            } else if (System.nanoTime() - contactNanos > patienceNanos) {
                context.monitor().down("the DebeziumEngine has missed its heartbeats");
            }
        }
    }

    private @Nullable Batch nextBatch() {
        try {
            return batches.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            // The interrupt flag is left clear, since it would close the store's files at the last flush.
            stopped = true;
            return null;
        }
    }

    private static void take(Batch batch, AdapterTransactions records) {
        try {
            batch.settled().complete(records.take(batch.values()));
        } catch (RuntimeException | Error e) {
            batch.settled().completeExceptionally(e);
            throw e;
        }
    }
}
