package dev.lockstep.core;

import dev.lockstep.core.internal.Threads;
import dev.lockstep.format.error.LockstepException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/** The thread of an {@link Attachment}, and how it ended. */
final class Worker {
    /** A callback may close its own attachment, or the engine, and cannot be waited for while it does. */
    private static final ThreadLocal<Thread> CLOSER = ThreadLocal.withInitial(Thread::currentThread);

    @FunctionalInterface
    interface Work {
        void run() throws InterruptedException;
    }

    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final Thread thread;

    /** {@code what} names it in the notice of its failure. */
    Worker(String threadName, String what, Consumer<String> notices, Work work) {
        thread = new Thread(
                () -> {
                    try {
                        work.run();
                        ended.complete(null);
                    } catch (InterruptedException e) {
                        ended.complete(null);
                    } catch (RuntimeException | Error e) {
                        notices.accept(
                                what + " has stopped: " + (e instanceof LockstepException error ? error.report() : e));
                        ended.completeExceptionally(e);
                    }
                },
                threadName);
    }

    static void closingFor(Thread caller, Runnable close) {
        CLOSER.set(caller);
        close.run();
    }

    void start() {
        thread.start();
    }

    CompletionStage<Void> ended() {
        return ended.minimalCompletionStage();
    }

    boolean hasEnded() {
        return ended.isDone();
    }

    /** Waits for at most so long. */
    void await(Duration limit) {
        if (!thread.equals(CLOSER.get())) {
            Threads.awaitEnd(ended, limit);
        }
    }

    void interrupt() {
        if (!thread.equals(CLOSER.get())) {
            thread.interrupt();
        }
    }

    void join() {
        if (!thread.equals(CLOSER.get())) {
            Threads.join(thread);
        }
    }
}
