package dev.lockstep.mysql.source.internal.log;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.LockstepException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries the log's events from the thread of Debezium's client to the one that reads them. Each side wakes the other. */
final class EventQueue {
    private final long capacityBytes;
    private List<byte[]> waiting = new ArrayList<>();
    private long waitingBytes;
    private @Nullable Throwable failure;
    private boolean isWoken;
    private boolean isClosed;

    EventQueue(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** Adds some whole events, once there is room. A closed queue drops them. */
    synchronized void put(byte[] events) throws InterruptedException {
        while (waitingBytes >= capacityBytes && !isClosed) {
            wait();
        }
        if (!isClosed) {
            waiting.add(events);
            waitingBytes += events.length;
            notifyAll();
        }
    }

    /** Ends the stream after the events that are waiting. The first cause counts. */
    synchronized void fail(Throwable cause) {
        failure = requireNonNullElse(failure, cause);
        notifyAll();
    }

    /** Ends the present or the next wait of {@link #take}. */
    synchronized void wake() {
        isWoken = true;
        notifyAll();
    }

    /**
     * All that is waiting, as soon as there is any. It is empty after a {@link #wake} or the longest wait.
     *
     * @param failures makes the error to throw once the stream has ended
     */
    synchronized List<byte[]> take(Duration longestWait, Function<Throwable, LockstepException> failures) {
        long end = System.nanoTime() + longestWait.toNanos();
        try {
            while (waiting.isEmpty() && failure == null && !isWoken && end - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
            }
        } catch (InterruptedException e) {
            throw StopSignal.Stopped.byInterrupt();
        }
        if (waiting.isEmpty() && failure != null) {
            throw failures.apply(failure);
        }
        List<byte[]> taken = waiting;
        waiting = new ArrayList<>();
        waitingBytes = 0;
        isWoken = false;
        notifyAll();
        return taken;
    }

    synchronized void close() {
        isClosed = true;
        notifyAll();
    }
}
