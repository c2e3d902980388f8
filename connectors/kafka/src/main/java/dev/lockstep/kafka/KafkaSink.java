package dev.lockstep.kafka;

import dev.lockstep.format.SinkConnector;
import java.util.Optional;
import java.util.Properties;

/** Placeholder. */
public final class KafkaSink {
    private KafkaSink() {}

    public static SinkConnector to(String url, Properties client) {
        return Optional.<SinkConnector>empty().orElseThrow();
    }
}
