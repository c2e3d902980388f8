package dev.lockstep.flight.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.LockSupport;

/**
 * Limits how many queries and discovery calls run at once. Those that wait for a permit get it in their order of
 * arrival.
 */
final class Admission {
    private static final int MAX_WAITING = 256;
    private static final long CHECK_NANOS = Duration.ofMillis(50).toNanos();

    interface Permit extends AutoCloseable {
        @Override
        void close();
    }

    private final FlightLimits limits;
    private final Deque<Thread> waiting = new ArrayDeque<>();
    private int held;

    Admission(FlightLimits limits) {
        this.limits = limits;
    }

    /** @param check is run while it waits, and throws to give up */
    Permit enter(Runnable check) {
        long start = System.nanoTime();
        join();
        try {
            while (!take()) {
                long left = limits.queueTime().toNanos() - (System.nanoTime() - start);
                if (left <= 0) {
                    throw ErrorCode.SERVER_BUSY
                            .error("no permit came free in "
                                    + limits.queueTime().toMillis() + " ms")
                            .with(Fact.LIMIT, limits.permits() + " at once");
                }
                LockSupport.parkNanos(Math.min(left, CHECK_NANOS));
                check.run();
            }
            return this::release;
        } finally {
            leave();
        }
    }

    private synchronized void join() {
        if (waiting.size() == MAX_WAITING) {
            throw ErrorCode.SERVER_BUSY
                    .error("the queue for permits is full")
                    .with(Fact.LIMIT, MAX_WAITING + " waiting");
        }
        waiting.add(Thread.currentThread());
    }

    private synchronized boolean take() {
        boolean isDue = held < limits.permits() && waiting.element().equals(Thread.currentThread());
        held += isDue ? 1 : 0;
        return isDue;
    }

    private synchronized void leave() {
        waiting.remove(Thread.currentThread());
        LockSupport.unpark(waiting.peek());
    }

    private synchronized void release() {
        held--;
        LockSupport.unpark(waiting.peek());
    }
}
