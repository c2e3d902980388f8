package dev.lockstep.format.internal.file;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Waits for files that are written in the background. */
public final class Jobs {
    private Jobs() {}

    /** Gives the job's result, or throws its error as if it had run here. */
    public static <T> T await(CompletableFuture<T> job) {
        try {
            return job.join();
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

    /** Waits until the job touches no more files, however it ends. */
    public static void awaitEnd(CompletableFuture<?> job) {
        job.handle((result, error) -> true).join();
    }
}
