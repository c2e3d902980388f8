package dev.lockstep.kafka.source.internal;

import java.util.Map;

/** The offsets at which some lanes ended at one time. */
record Goal(Map<Lane, Long> ends) {
    boolean isPassedBy(Lane lane) {
        return lane.offset() >= ends.getOrDefault(lane, 0L);
    }

    /** How many offsets the lanes have yet to pass. */
    long distance() {
        return ends.entrySet().stream()
                .mapToLong(end -> Math.max(0, end.getValue() - end.getKey().offset()))
                .sum();
    }

    /** Whether every lane has shown its next record, or had none. */
    boolean isInSight() {
        return ends.keySet().stream().allMatch(lane -> lane.head() != null || isPassedBy(lane));
    }
}
