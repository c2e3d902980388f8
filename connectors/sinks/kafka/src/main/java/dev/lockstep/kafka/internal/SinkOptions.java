package dev.lockstep.kafka.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.kafka.consumer.internal.wire.Encoding;
import dev.lockstep.spi.ConnectorUrl;
import java.util.List;

/**
 * The parameters of a sink's URL.
 *
 * @param partitions those of a change topic that the sink creates
 */
public record SinkOptions(Encoding encoding, boolean tombstones, int partitions) {
    private static final int MAX_PARTITIONS = 9999;

    static SinkOptions of(ConnectorUrl url) {
        if (url.choice("format", List.of("json", "arrow")).equals("arrow")) {
            if (url.parameters().size() > 1) {
                throw ErrorCode.BAD_ARGUMENT.error("format=arrow takes no other option");
            }
            return new SinkOptions(Encoding.ARROW, false, 1);
        }
        boolean hasSchemas = url.choice("schemas", List.of("false", "true")).equals("true");
        return new SinkOptions(
                hasSchemas ? Encoding.JSON_WITH_SCHEMAS : Encoding.JSON,
                url.choice("tombstones", List.of("true", "false")).equals("true"),
                (int) url.number("partitions", 1, MAX_PARTITIONS, 1));
    }
}
