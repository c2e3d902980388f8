package dev.lockstep.http.internal;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.ListenAddress;
import dev.lockstep.core.internal.metrics.EngineMonitor;
import java.time.Duration;
import java.util.List;

/**
 * Where a server listens, whom it answers, and how much it does at once.
 *
 * @param hosts the names by which it may be called, besides its endpoint's, {@code localhost} and any IP address
 * @param origins the other sites whose pages may read it
 * @param idleTimeout how long a connection may neither send nor take a byte
 * @param samplePeriod how often the engine is measured
 */
public record HttpSettings(
        ListenAddress endpoint,
        AccessPolicy access,
        List<String> hosts,
        List<String> origins,
        int maxSubscribers,
        Duration idleTimeout,
        Duration samplePeriod) {
    public static HttpSettings of(
            ListenAddress endpoint, AccessPolicy access, List<String> hosts, List<String> origins) {
        return new HttpSettings(
                endpoint, access, hosts, origins, 128, Duration.ofSeconds(30), EngineMonitor.DEFAULT_PERIOD);
    }
}
