package dev.lockstep.kafka.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The last manifest of each topic that one publisher has read or sent, over all its connections. Kafka lets whoever connects
 * last fence the others, so a stale publisher that comes back from an outage must find out by itself that it is stale.
 */
final class KnownManifests {
    static final long NONE = -1;

    private final Map<String, Long> offsets = new ConcurrentHashMap<>();

    void note(String topic, long offset) {
        offsets.put(topic, offset);
    }

    boolean isEmpty() {
        return offsets.isEmpty();
    }

    /** Whether a committed manifest at this offset must be another publisher's. */
    boolean isAnothers(String topic, long offset) {
        return offset > offsets.getOrDefault(topic, Long.MAX_VALUE);
    }
}
