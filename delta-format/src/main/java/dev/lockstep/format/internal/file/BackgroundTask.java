package dev.lockstep.format.internal.file;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * A task that writes files in the background. A caller that waits for a task that has not started runs it itself, so
 * that a busy executor cannot block it.
 */
public final class BackgroundTask<T> {
    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final AtomicBoolean started = new AtomicBoolean();
    private final Supplier<T> work;

    private BackgroundTask(Supplier<T> work) {
        this.work = work;
    }

    public static <T> BackgroundTask<T> start(Executor background, Supplier<T> work) {
        BackgroundTask<T> job = new BackgroundTask<>(work);
        background.execute(job::run);
        return job;
    }

    private void run() {
        if (!started.getAndSet(true)) {
            try {
                result.complete(work.get());
            } catch (RuntimeException | Error e) {
                result.completeExceptionally(e);
            }
        }
    }

    public boolean isDone() {
        return result.isDone();
    }

    /** Gives the result, or throws the job's error as if it had run here. */
    public T await() {
        run();
        return resultOf(result);
    }

    /** Waits until the job touches no more files, however it ends. */
    public void awaitEnd() {
        run();
        result.handle((value, error) -> true).join();
    }

    /** Waits for another thread's result, or throws its error as it is. */
    public static <T> T resultOf(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            if (e.getCause() instanceof Error cause) {
                throw cause;
            }
            throw e;
        }
    }
}
