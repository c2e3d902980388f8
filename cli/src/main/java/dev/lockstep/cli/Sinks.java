package dev.lockstep.cli;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.jdbc.PostgresSink;
import dev.lockstep.kafka.KafkaSink;
import dev.lockstep.spi.sink.SinkConnector;

/** Finds what {@code --sink} names. */
final class Sinks {
    static final String HELP =
            "Also send every view to kafka://host:port/topic-prefix or postgres://user@host:port/db. It can be given more than once.";

    private Sinks() {}

    static SinkConnector of(String url, KafkaOptions kafka) {
        if (url.startsWith("kafka://")) {
            return KafkaSink.to(url, kafka.clientProperties());
        } else if (url.startsWith("postgres://") || url.startsWith("postgresql://")) {
            return PostgresSink.to(url);
        }
        // The message leaves out the URL, which may hold a password.
        throw ErrorCode.BAD_ARGUMENT.error("a sink is kafka://host:port/topic-prefix or postgres://user@host:port/db");
    }
}
