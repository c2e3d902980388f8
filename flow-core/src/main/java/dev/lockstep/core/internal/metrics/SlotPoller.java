package dev.lockstep.core.internal.metrics;

import dev.lockstep.format.error.LockstepException;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Asks the source databases now and then how much log their replication slots keep for the store. One may be slow to answer,
 * so this has a thread of its own, which nothing waits for.
 */
final class SlotPoller {
    /** The first run makes its slot soon after the start. */
    private static final long FIRST_PAUSE_MILLIS = 500;

    private static final long LONGEST_PAUSE_MILLIS = 15_000;

    /** The last answer, which stands while a database is out of reach. */
    record Reading(long bytes, Instant time) {}

    private final Supplier<OptionalLong> bytesHeld;
    private final Clock clock;
    private final CountDownLatch stop = new CountDownLatch(1);
    private volatile Optional<Reading> reading = Optional.empty();

    SlotPoller(Supplier<OptionalLong> bytesHeld, Clock clock) {
        this.bytesHeld = bytesHeld;
        this.clock = clock;
    }

    void start() {
        Thread thread = new Thread(this::askUntilStopped, "lockstep-slot-poller");
        thread.setDaemon(true);
        thread.start();
    }

    Optional<Reading> read() {
        return reading;
    }

    private void askUntilStopped() {
        try {
            for (long pause = FIRST_PAUSE_MILLIS;
                    !stop.await(pause, TimeUnit.MILLISECONDS);
                    pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
                ask();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void ask() {
        try {
            OptionalLong bytes = bytesHeld.get();
            reading =
                    bytes.isPresent() ? Optional.of(new Reading(bytes.getAsLong(), clock.instant())) : Optional.empty();
        } catch (LockstepException e) {
            // The source reports that it is down, and the age of the last reading shows that it is stale.
        }
    }

    void stop() {
        stop.countDown();
    }
}
