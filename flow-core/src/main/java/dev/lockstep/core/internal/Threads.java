package dev.lockstep.core.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;

/** Waits for threads that use the store's files, which nothing may cut short. */
public final class Threads {
    private Threads() {}

    /** Lets an executor finish its tasks, and waits for its one thread to end. */
    public static void end(ExecutorService executor) {
        Thread thread =
                CompletableFuture.supplyAsync(Thread::currentThread, executor).join();
        executor.shutdown();
        join(thread);
    }

    /** An interrupt is kept for the caller. */
    public static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
