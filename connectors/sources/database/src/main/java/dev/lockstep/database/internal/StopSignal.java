package dev.lockstep.database.internal;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Carries a request to stop from any thread to the one that runs. */
public final class StopSignal {
    /** How long a wait may go without looking at the signal. */
    public static final Duration TICK = Duration.ofMillis(20);

    private final CountDownLatch requested = new CountDownLatch(1);
    private final List<Runnable> wakers = new CopyOnWriteArrayList<>();

    public void request() {
        requested.countDown();
        wakers.forEach(Runnable::run);
    }

    /** Registers an action that the requesting thread runs, to end a wait that cannot check this signal. */
    public void onRequest(Runnable waker) {
        wakers.add(waker);
        throwIfRequested();
    }

    /** Takes back an action whose wait is over. */
    public void forget(Runnable waker) {
        wakers.remove(waker);
    }

    public void throwIfRequested() {
        if (requested.getCount() == 0) {
            throw new Stopped();
        }
    }

    /** Lets time pass, unless a stop is requested first. */
    public void pause(Duration duration) {
        try {
            if (requested.await(duration.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new Stopped();
            }
        } catch (InterruptedException e) {
            throw Stopped.byInterrupt();
        }
    }

    /** Unwinds a run that was asked to stop. */
    public static final class Stopped extends RuntimeException {
        private static final long serialVersionUID = 1;

        private Stopped() {
            super(null, null, true, false);
        }

        public static Stopped byInterrupt() {
            Thread.currentThread().interrupt();
            return new Stopped();
        }
    }
}
