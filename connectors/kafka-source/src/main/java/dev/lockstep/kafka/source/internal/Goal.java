package dev.lockstep.kafka.source.internal;

import java.util.Map;

/** The offsets at which some lanes ended at one time. */
record Goal(Map<Lane, Long> ends) {
    boolean isPassedBy(Lane lane) {
        return lane.offset() >= ends.getOrDefault(lane, 0L);
    }

    /** Whether every lane has shown its next record, or had none. */
    boolean isInSight() {
        return ends.keySet().stream().allMatch(lane -> lane.head() != null || isPassedBy(lane));
    }
}
