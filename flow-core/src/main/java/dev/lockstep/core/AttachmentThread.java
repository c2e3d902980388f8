package dev.lockstep.core;

import dev.lockstep.core.internal.Threads;
import dev.lockstep.core.internal.command.NoticeLog;
import dev.lockstep.core.internal.control.Cancellation;
import dev.lockstep.format.internal.file.BackgroundTask;
import dev.lockstep.spi.Notices;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The thread of an {@link Attachment}, and how it ended. */
final class AttachmentThread {
    /** The thread that asked for the close under way. A callback may close its own attachment, and must not wait for itself. */
    private static final ThreadLocal<Thread> CLOSER = ThreadLocal.withInitial(Thread::currentThread);

    @FunctionalInterface
    interface Work {
        void run() throws InterruptedException;
    }

    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final AtomicBoolean isClaimed = new AtomicBoolean();
    private final Thread thread;
    private final String subject;
    private final Notices notices;
    private volatile boolean isAwaited;
    private volatile boolean wasInterrupted;
    private volatile @Nullable Throwable failure;

    /** @param subject names the attachment in the notice of its failure */
    AttachmentThread(String threadName, String subject, Notices notices, Work work) {
        this.thread = new Thread(() -> run(work), threadName);
        this.subject = subject;
        this.notices = notices;
    }

    /** Runs the steps of closing an engine on this thread, for a caller that may be one of its attachments. */
    static void closeFor(Thread caller, Runnable close) {
        CLOSER.set(caller);
        close.run();
    }

    /**
     * Starts the work, unless the attachment has been closed.
     *
     * @param isAwaitedByCaller whether the caller will throw its error, which then needs no notice
     */
    void start(boolean isAwaitedByCaller) {
        if (!isClaimed.getAndSet(true)) {
            isAwaited = isAwaitedByCaller;
            thread.start();
        }
    }

    /** Ends an attachment that has not started, and says whether it was one. */
    boolean abandon() {
        return !isClaimed.getAndSet(true) && ended.complete(null);
    }

    private void run(Work work) {
        try {
            work.run();
            ended.complete(null);
        } catch (InterruptedException e) {
            fail(Cancellation.interrupted());
        } catch (Throwable e) {
            // A callback in another JVM language can throw a checked exception too.
            fail(e);
        }
    }

    private void fail(Throwable error) {
        failure = error;
        try {
            if (!isAwaited) {
                NoticeLog.reportFailure(notices, subject + " has stopped: ", error);
            }
        } finally {
            ended.completeExceptionally(error);
        }
    }

    CompletionStage<Void> ended() {
        return ended.minimalCompletionStage();
    }

    boolean hasEnded() {
        return ended.isDone();
    }

    Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }

    /** Waits for the end, and throws the error if there was one. */
    void awaitResult() {
        BackgroundTask.resultOf(ended.thenApply(unused -> true));
    }

    /** Waits for at most so long. */
    void await(Duration limit) {
        if (!thread.equals(CLOSER.get())) {
            Threads.awaitEnd(ended, limit);
        }
    }

    /** Whether the work has been interrupted in order to end it. */
    boolean wasInterrupted() {
        return wasInterrupted;
    }

    void interrupt() {
        if (!thread.equals(CLOSER.get())) {
            wasInterrupted = true;
            thread.interrupt();
        }
    }

    void join() {
        if (!thread.equals(CLOSER.get())) {
            Threads.join(thread);
        }
    }
}
