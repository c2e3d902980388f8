package dev.lockstep.kafka.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.kafka.consumer.internal.wire.Encoding;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;

/**
 * The parameters of a sink's URL.
 *
 * @param partitions those of a change topic that the sink creates
 */
public record SinkOptions(Encoding encoding, boolean tombstones, int partitions) {
    private static final Map<String, String> ALLOWED_VALUES = Map.of(
            "format", "json|arrow",
            "schemas", "true|false",
            "tombstones", "true|false",
            "partitions", "[1-9][0-9]{0,3}");

    static SinkOptions parse(String query) {
        Map<String, String> given = new HashMap<>();
        for (String option : query.isEmpty() ? new String[0] : query.split("&", -1)) {
            String[] parts = option.split("=", 2);
            String allowed = ALLOWED_VALUES.get(parts[0]);
            if (allowed == null) {
                throw ErrorCode.BAD_ARGUMENT.error("a Kafka sink has no option " + parts[0] + "; it has "
                        + String.join(", ", new TreeSet<>(ALLOWED_VALUES.keySet())));
            } else if (parts.length < 2 || !parts[1].matches(allowed) || given.put(parts[0], parts[1]) != null) {
                throw ErrorCode.BAD_ARGUMENT.error("the option " + parts[0] + " takes one value, of " + allowed);
            }
        }
        if ("arrow".equals(given.get("format"))) {
            if (given.size() > 1) {
                throw ErrorCode.BAD_ARGUMENT.error("format=arrow takes no other option");
            }
            return new SinkOptions(Encoding.ARROW, false, 1);
        }
        return new SinkOptions(
                "true".equals(given.get("schemas")) ? Encoding.JSON_WITH_SCHEMAS : Encoding.JSON,
                !"false".equals(given.get("tombstones")),
                Integer.parseInt(given.getOrDefault("partitions", "1")));
    }
}
