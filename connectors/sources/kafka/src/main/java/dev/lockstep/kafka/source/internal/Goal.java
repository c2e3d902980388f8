package dev.lockstep.kafka.source.internal;

import java.util.Map;

/** The end offsets of some partitions at one moment. */
record Goal(Map<Lane, Long> ends) {
    boolean isPassedBy(Lane lane) {
        return lane.offset() >= ends.getOrDefault(lane, 0L);
    }

    /** How many offsets are still to be read up to these ends. */
    long distance() {
        return ends.entrySet().stream()
                .mapToLong(end -> Math.max(0, end.getValue() - end.getKey().offset()))
                .sum();
    }

    /** Whether each partition has its next record buffered, or has been read to its end. */
    boolean isInSight() {
        return ends.keySet().stream().allMatch(lane -> lane.head() != null || isPassedBy(lane));
    }
}
