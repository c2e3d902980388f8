package dev.lockstep.kafka.consumer;

import dev.lockstep.format.ViewReader;
import java.util.Optional;
import java.util.Properties;

/** Placeholder. */
public final class KafkaViews {
    private KafkaViews() {}

    public static ViewReader reader(String url, Properties client) {
        return Optional.<ViewReader>empty().orElseThrow();
    }
}
