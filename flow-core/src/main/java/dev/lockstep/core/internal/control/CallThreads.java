package dev.lockstep.core.internal.control;

import dev.lockstep.core.internal.Threads;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.BackgroundTask;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Runs callers' work on threads that nobody interrupts, while the callers wait. Java closes a file when the thread that uses
 * it is interrupted, and an engine's files must stay open. A caller's interrupt flag is always kept.
 */
public final class CallThreads {
    private static final String NAME = "lockstep-call";

    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ExecutorService pool = Executors.newCachedThreadPool(task -> {
        threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = new Thread(task, NAME);
        threads.add(thread);
        return thread;
    });

    public static IllegalStateException closed() {
        return new IllegalStateException("the engine is closed");
    }

    /** Runs an action to its end on a thread of its own, which has ended too on return. */
    public static <T> T onNewThread(Supplier<T> action) {
        CallThreads one = new CallThreads();
        try {
            return one.call(action);
        } finally {
            one.stop();
        }
    }

    /** Runs an action to its end, whatever happens to the caller. */
    public <T> T call(Supplier<T> action) {
        return BackgroundTask.resultOf(submit(action));
    }

    public void runUnlessStopped(Runnable action) {
        try {
            BackgroundTask.resultOf(CompletableFuture.runAsync(action, pool).thenApply(unused -> true));
        } catch (RejectedExecutionException e) {
            // The threads have been stopped, which the caller allows for.
        }
    }

    /**
     * Runs an action that is told to end early if the caller is interrupted or {@code outer} is cancelled. If it then fails
     * after an interrupt, the error is INTERRUPTED.
     */
    public <T> T callCancellably(Cancellation outer, Function<Cancellation, T> action) {
        Cancellation own = new Cancellation();
        Runnable unlink = outer.onCancel(own::cancel);
        try {
            CompletableFuture<T> result = submit(() -> action.apply(own));
            try {
                result.get();
            } catch (InterruptedException e) {
                return resultAfterInterrupt(result, own);
            } catch (ExecutionException e) {
                // It is thrown below, as it is.
            }
            return BackgroundTask.resultOf(result);
        } finally {
            unlink.run();
        }
    }

    private static <T> T resultAfterInterrupt(CompletableFuture<T> result, Cancellation cancellation) {
        try {
            cancellation.cancel();
            return BackgroundTask.resultOf(result);
        } catch (LockstepException e) {
            boolean isCutShort = e.code() == ErrorCode.ENGINE_STOPPED || e.code() == ErrorCode.QUERY_CANCELLED;
            throw isCutShort ? Cancellation.interrupted() : e;
        } finally {
            Thread.currentThread().interrupt();
        }
    }

    private <T> CompletableFuture<T> submit(Supplier<T> action) {
        try {
            return CompletableFuture.supplyAsync(action, pool);
        } catch (RejectedExecutionException e) {
            throw closed();
        }
    }

    /** Lets the calls under way end, and refuses later ones. */
    public void stop() {
        pool.shutdown();
        threads.forEach(Threads::join);
    }
}
