package dev.lockstep.web.internal;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.source.DatabaseSource;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Asks a database now and then how much log it keeps for the store. It may be slow to answer, so nothing waits for it. */
final class SlotWatch {
    /** The first run makes its slot soon after the start. */
    private static final long FIRST_PAUSE_MILLIS = 500;

    private static final long LONGEST_PAUSE_MILLIS = 15_000;

    private final CountDownLatch stop = new CountDownLatch(1);
    private volatile OptionalLong bytes = OptionalLong.empty();

    void start(DatabaseSource database, UUID storeId) {
        Thread thread = new Thread(() -> askUntilStopped(database, storeId), "lockstep-slot-watch");
        thread.setDaemon(true);
        thread.start();
    }

    OptionalLong bytes() {
        return bytes;
    }

    private void askUntilStopped(DatabaseSource database, UUID storeId) {
        try {
            for (long pause = FIRST_PAUSE_MILLIS;
                    !stop.await(pause, TimeUnit.MILLISECONDS);
                    pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
                bytes = ask(database, storeId);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** The run reports a database that is out of reach. Here the figure is only unknown. */
    private static OptionalLong ask(DatabaseSource database, UUID storeId) {
        try {
            return database.bytesHeldFor(storeId);
        } catch (LockstepException e) {
            return OptionalLong.empty();
        }
    }

    void stop() {
        stop.countDown();
    }
}
