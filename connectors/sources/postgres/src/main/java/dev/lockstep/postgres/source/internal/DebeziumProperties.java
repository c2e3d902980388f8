package dev.lockstep.postgres.source.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.Notices;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * PostgreSQL is read without Debezium, so no property for Debezium has an effect. One that only tunes its sizes and timing is
 * harmless to ignore. Any other is refused, since its user expects other rows or other behaviour.
 */
final class DebeziumProperties {
    private static final Pattern TUNING = Pattern.compile(
            "max\\.(batch|queue)\\.size|max\\.queue\\.size\\.in\\.bytes|[a-z.]+\\.(interval|timeout|wait)\\.ms"
                    + "|statistics\\.metrics\\.enabled");

    private DebeziumProperties() {}

    /** No refusal repeats a value, in case it is a secret. */
    static void requireHarmless(Map<String, String> properties) {
        for (String name : new TreeSet<>(properties.keySet())) {
            if (!TUNING.matcher(name).matches()) {
                throw ErrorCode.BAD_ARGUMENT.error("the Debezium property " + name
                        + " is refused: Lockstep reads PostgreSQL without Debezium, so leave the property out");
            }
        }
    }

    static void warnOfIgnored(Map<String, String> properties, Notices notices) {
        if (!properties.isEmpty()) {
            notices.warn("Lockstep reads PostgreSQL without Debezium, so these properties have no effect: "
                    + String.join(", ", new TreeSet<>(properties.keySet())) + ".");
        }
    }
}
