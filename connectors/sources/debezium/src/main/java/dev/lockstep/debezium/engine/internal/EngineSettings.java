package dev.lockstep.debezium.engine.internal;

import java.util.Properties;

/**
 * The settings that make any Debezium connector stream from a given position, with no snapshot and no retries of its
 * own.
 */
public final class EngineSettings {
    /** The most bytes of events that may wait for the source, or 0 for any number. */
    public static final String QUEUE_BYTES = "max.queue.size.in.bytes";

    private EngineSettings() {}

    /** @param offset where to start, as the connector's JSON */
    public static Properties of(String name, Class<?> connector, String offset) {
        Properties settings = new Properties();
        settings.setProperty("name", name);
        settings.setProperty("topic.prefix", name);
        settings.setProperty("connector.class", connector.getName());

        // The snapshot and the position are Lockstep's own.
        settings.setProperty("snapshot.mode", "no_data");
        settings.setProperty("offset.storage", InMemoryOffsetStore.class.getName());
        settings.setProperty(InMemoryOffsetStore.START, offset);

        // No event passes through the connector's own queue, so it is polled only for a failure to connect.
        settings.setProperty("poll.interval.ms", "2000");
        // Nobody reads these quantiles, which cost CPU for each event.
        settings.setProperty("statistics.metrics.enabled", "false");
        settings.setProperty(QUEUE_BYTES, Integer.toString(16 << 20));

        settings.setProperty("record.processing.threads", "1");

        // Fail and stop promptly. Lockstep reconnects by itself, after checking that it is the same database.
        settings.setProperty("errors.max.retries", "0");
        settings.setProperty("retriable.restart.connector.wait.ms", "100");
        settings.setProperty("executor.shutdown.timeout.ms", "500");
        return settings;
    }
}
