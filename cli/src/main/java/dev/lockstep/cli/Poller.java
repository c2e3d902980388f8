package dev.lockstep.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Paces a command that watches files: briskly while they change, and slowly once they are quiet. */
final class Poller {
    private static final long BRISK_MILLIS = 2;
    private static final long SLOW_MILLIS = 100;

    private final Console console;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private boolean listening;
    private long pauseMillis = BRISK_MILLIS;

    Poller(Console console) {
        this.console = console;
    }

    /** Waits a moment, and says whether to go on. From the first pause on, Ctrl-C ends the command cleanly. */
    boolean pause() throws InterruptedException {
        if (!listening) {
            console.onStop(stopped::countDown);
            listening = true;
        }
        boolean stop = stopped.await(pauseMillis, TimeUnit.MILLISECONDS);
        pauseMillis = Math.min(pauseMillis * 2, SLOW_MILLIS);
        return !stop;
    }

    void sawChange() {
        pauseMillis = BRISK_MILLIS;
    }

    boolean isStopped() {
        return stopped.getCount() == 0;
    }
}
