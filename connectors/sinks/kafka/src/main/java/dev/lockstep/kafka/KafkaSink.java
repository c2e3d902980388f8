package dev.lockstep.kafka;

import dev.lockstep.kafka.internal.KafkaSinkConnector;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.sink.SinkConnector;
import java.util.Properties;

/**
 * Publishes each view to the topic {@code prefix.view}, exactly once for consumers that read committed records.
 *
 * <pre>{@code
 * engine.publishTo(KafkaSink.to("kafka://localhost:9092/shop", new Properties()));
 * }</pre>
 */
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
        return to(url, ConnectorOptions.none().withClientProperties(clientProperties));
    }

    /**
     * The same, with client properties and credentials. The credentials are asked for at each connection to a broker. They
     * log in by SASL PLAIN over TLS, unless {@code sasl.mechanism} or {@code security.protocol} says otherwise.
     */
    public static SinkConnector to(String url, ConnectorOptions options) {
        return KafkaSinkConnector.of(url, options, System::nanoTime);
    }
}
