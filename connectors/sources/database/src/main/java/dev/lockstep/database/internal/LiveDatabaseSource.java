package dev.lockstep.database.internal;

import dev.lockstep.spi.internal.source.DatabaseSource;
import dev.lockstep.spi.source.SourceContext;
import java.util.concurrent.CompletableFuture;

/** Starts and stops the runs of a live database's source. */
public abstract class LiveDatabaseSource implements DatabaseSource {
    protected final StopSignal stop = new StopSignal();
    private volatile CompletableFuture<Void> lastRun = CompletableFuture.completedFuture(null);

    /** Runs a {@link DatabaseFollower}. */
    protected abstract void follow(SourceContext engine, boolean untilIdle);

    @Override
    public final void run(SourceContext engine, boolean untilIdle) {
        CompletableFuture<Void> thisRun = new CompletableFuture<>();
        lastRun = thisRun;
        try {
            follow(engine, untilIdle);
        } finally {
            thisRun.complete(null);
        }
    }

    @Override
    public final void stop() {
        stop.request();
    }

    /** Stops a run, and waits until it has let go of its threads and connections. */
    @Override
    public final void close() {
        stop();
        lastRun.join();
    }
}
