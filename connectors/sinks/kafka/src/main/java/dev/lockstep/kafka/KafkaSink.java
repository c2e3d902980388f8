package dev.lockstep.kafka;

import dev.lockstep.kafka.internal.Destination;
import dev.lockstep.spi.sink.SinkConnector;
import java.util.Properties;

/** Publishes each view to the topic {@code prefix.view}, exactly once for consumers that read committed records. */
public final class KafkaSink {
    private KafkaSink() {}

    /**
     * A sink to attach to an engine. Nothing is connected until then.
     *
     * @param url as in {@code kafka://localhost:9092/shop?partitions=6}. The other options are {@code format} (json or
     *     arrow), {@code schemas} and {@code tombstones}.
     * @param clientProperties any settings of Kafka's clients, such as those of SASL and TLS
     */
    public static SinkConnector to(String url, Properties clientProperties) {
        return Destination.of(url, clientProperties, System::nanoTime);
    }
}
