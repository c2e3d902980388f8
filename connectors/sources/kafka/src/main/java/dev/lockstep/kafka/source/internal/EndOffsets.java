package dev.lockstep.kafka.source.internal;

import java.util.Map;

/** The end offsets of some partitions at one moment. */
record EndOffsets(Map<PartitionBuffer, Long> ends) {
    boolean isPassedBy(PartitionBuffer buffer) {
        return buffer.offset() >= ends.getOrDefault(buffer, 0L);
    }

    /** How many offsets are still to be read up to these ends. */
    long distance() {
        return ends.entrySet().stream()
                .mapToLong(end -> Math.max(0, end.getValue() - end.getKey().offset()))
                .sum();
    }

    /** Whether each partition has its next record buffered, or has been read to its end. */
    boolean areHeadsKnown() {
        return ends.keySet().stream().allMatch(buffer -> buffer.head() != null || isPassedBy(buffer));
    }
}
