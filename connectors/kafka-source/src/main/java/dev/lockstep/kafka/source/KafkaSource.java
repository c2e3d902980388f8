package dev.lockstep.kafka.source;

import dev.lockstep.format.SourceConnector;
import java.util.Optional;
import java.util.Properties;

/** Placeholder. */
public final class KafkaSource {
    private KafkaSource() {}

    public static SourceConnector of(String url, Properties client) {
        return Optional.<SourceConnector>empty().orElseThrow();
    }
}
