package dev.lockstep.http.internal;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.DatabaseSource;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Asks a database now and then how much log it keeps for the store. It may be slow to answer, so nothing waits for it. */
final class SlotPoller {
    /** The first run makes its slot soon after the start. */
    private static final long FIRST_PAUSE_MILLIS = 500;

    private static final long LONGEST_PAUSE_MILLIS = 15_000;

    /** What the database last answered, which stands while it is out of reach. */
    record Reading(long bytes, Instant time) {}

    private final CountDownLatch stop = new CountDownLatch(1);
    private volatile Optional<Reading> reading = Optional.empty();

    void start(DatabaseSource database, UUID storeId) {
        Thread thread = new Thread(() -> askUntilStopped(database, storeId), "lockstep-slot-watch");
        thread.setDaemon(true);
        thread.start();
    }

    Optional<Reading> read() {
        return reading;
    }

    private void askUntilStopped(DatabaseSource database, UUID storeId) {
        try {
            for (long pause = FIRST_PAUSE_MILLIS;
                    !stop.await(pause, TimeUnit.MILLISECONDS);
                    pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
                ask(database, storeId);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void ask(DatabaseSource database, UUID storeId) {
        try {
            OptionalLong bytes = database.bytesHeldFor(storeId);
            reading = bytes.isPresent() ? Optional.of(new Reading(bytes.getAsLong(), Instant.now())) : Optional.empty();
        } catch (LockstepException e) {
            // The source reports that it is down, and the age of the last reading shows that it is stale.
        }
    }

    void stop() {
        stop.countDown();
    }
}
