package dev.lockstep.kafka.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.kafka.consumer.internal.wire.RecordFormat;
import dev.lockstep.spi.ConnectorUrl;
import java.util.List;

/**
 * The parameters of a sink's URL.
 *
 * @param partitions those of a change topic that the sink creates
 */
public record TopicOptions(RecordFormat encoding, boolean tombstones, int partitions) {
    private static final int MAX_PARTITIONS = 9999;

    static TopicOptions of(ConnectorUrl url) {
        if (url.choice("format", List.of("json", "arrow")).equals("arrow")) {
            if (url.parameters().size() > 1) {
                throw ErrorCode.BAD_ARGUMENT.error("format=arrow takes no other option");
            }
            return new TopicOptions(RecordFormat.ARROW, false, 1);
        }
        boolean hasSchemas = url.choice("schemas", List.of("false", "true")).equals("true");
        return new TopicOptions(
                hasSchemas ? RecordFormat.JSON_WITH_SCHEMAS : RecordFormat.JSON,
                url.choice("tombstones", List.of("true", "false")).equals("true"),
                (int) url.number("partitions", 1, MAX_PARTITIONS, 1));
    }
}
