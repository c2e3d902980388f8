package dev.lockstep.database.internal;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** Work that may wait long for the database, on a thread of its own. It must never touch the store. */
public final class StoppableTask<T> implements AutoCloseable {
    private final StopSignal stop = new StopSignal();
    private final CompletableFuture<T> result;

    public StoppableTask(String threadName, Function<StopSignal, T> work) {
        result = CompletableFuture.supplyAsync(() -> work.apply(stop), task -> new Thread(task, threadName).start());
    }

    /** Runs an action once the work has ended in any way, on its thread or at once. */
    public StoppableTask<T> whenDone(Runnable action) {
        CompletableFuture<T> unused = result.whenComplete((value, failure) -> action.run());
        return this;
    }

    /** Empty while the work goes on. Throws whatever ended it. */
    public Optional<T> result() {
        try {
            return result.isDone() ? Optional.of(result.join()) : Optional.empty();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }

    /** Stops the work, and waits until it has let go of its connections. */
    @Override
    public void close() {
        stop.request();
        result.handle((value, failure) -> true).join();
    }
}
