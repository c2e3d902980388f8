package dev.lockstep.kafka.consumer.internal.wire;

import java.util.Locale;

/** How changes are written. Manifests hold these names in lower case, so they never change. */
public enum RecordFormat {
    JSON,
    JSON_WITH_SCHEMAS,
    ARROW;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
