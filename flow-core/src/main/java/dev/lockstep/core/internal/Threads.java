package dev.lockstep.core.internal;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;

/** Waits for threads that use the store's files. They are never interrupted, since that would close the files. */
public final class Threads {
    private Threads() {}

    /** Lets an executor finish its tasks, and waits for its one thread to end. */
    public static void end(ExecutorService executor) {
        Thread thread =
                CompletableFuture.supplyAsync(Thread::currentThread, executor).join();
        executor.shutdown();
        join(thread);
    }

    /** Waits for at most so long, without the timer thread that a future's own timeout would leave behind. */
    public static void awaitEnd(CompletableFuture<?> future, Duration limit) {
        CountDownLatch ended = new CountDownLatch(1);
        CompletableFuture<?> unused = future.whenComplete((result, error) -> ended.countDown());
        try {
            ended.await(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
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
