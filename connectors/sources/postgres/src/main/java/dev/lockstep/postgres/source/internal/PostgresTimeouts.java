package dev.lockstep.postgres.source.internal;

import java.time.Duration;

/**
 * How long a run waits.
 *
 * @param heartbeat between the markers that move an idle slot, between checks of the tables, and between notices of progress
 * @param slotWait for another reader to let go of the slot
 * @param outage for a lost connection to come back, or, in a run that never gives up, between notices that it is lost
 */
record PostgresTimeouts(Duration heartbeat, Duration slotWait, Duration outage) {
    static final PostgresTimeouts DEFAULT =
            new PostgresTimeouts(Duration.ofSeconds(10), Duration.ofSeconds(15), Duration.ofSeconds(90));
}
