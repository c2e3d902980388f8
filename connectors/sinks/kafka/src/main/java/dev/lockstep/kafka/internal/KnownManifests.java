package dev.lockstep.kafka.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The end offset of each manifest topic that this publisher knows of, kept across its connections. Kafka lets whoever
 * connects last fence the others, so a stale publisher that comes back from an outage must find out by itself that it
 * is stale.
 */
final class KnownManifests {
    private final Map<String, Long> ends = new ConcurrentHashMap<>();
    private volatile boolean hasTakenOver;

    /** Records that every manifest before this offset was written by this publisher or an earlier one. */
    void note(String topic, long end) {
        ends.merge(topic, end, Math::max);
    }

    void noteTakeover() {
        hasTakenOver = true;
    }

    boolean hasTakenOver() {
        return hasTakenOver;
    }

    /** Whether a committed manifest at this offset must be a later publisher's. */
    boolean isFromLaterPublisher(String topic, long offset) {
        return hasTakenOver && offset >= ends.getOrDefault(topic, 0L);
    }
}
