package dev.lockstep.debezium.internal;

import java.time.Duration;

/**
 * How long a run waits.
 *
 * @param heartbeat between the markers that move an idle slot, and between checks of the tables
 * @param slotWait for another reader to let go of the slot
 * @param outage for a lost connection to come back
 */
record Pace(Duration heartbeat, Duration slotWait, Duration outage) {
    static final Pace DEFAULT = new Pace(Duration.ofSeconds(10), Duration.ofSeconds(15), Duration.ofSeconds(90));
}
