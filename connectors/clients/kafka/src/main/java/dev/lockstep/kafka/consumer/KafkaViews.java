package dev.lockstep.kafka.consumer;

import dev.lockstep.format.ViewReader;
import dev.lockstep.kafka.consumer.internal.read.KafkaViewReader;
import dev.lockstep.kafka.consumer.internal.wire.TopicAddress;
import dev.lockstep.spi.ConnectorOptions;
import java.util.Properties;

/**
 * Reads the views that {@code lockstep run --sink kafka://...} publishes.
 *
 * <pre>{@code
 * try (ViewReader reader = KafkaViews.reader("kafka://localhost:9092/shop", "revenue", new Properties());
 *         RelationalRevision revision = reader.newest(Duration.ofMinutes(1)).orElseThrow()) {
 *     revision.rows().forEach(System.out::println);
 * }
 * }</pre>
 */
public final class KafkaViews {
    private KafkaViews() {}

    /**
     * A reader of one view. Whatever its wait, a call takes the time that the brokers need to answer, and throws
     * SOURCE_UNAVAILABLE if they do not. The reader can be used again after that.
     *
     * @param url that of the sink, whose options are ignored
     * @param clientProperties any settings of a Kafka consumer, such as those of SASL and TLS
     */
    public static ViewReader reader(String url, String view, Properties clientProperties) {
        return reader(url, view, ConnectorOptions.none().withClientProperties(clientProperties));
    }

    /** The same, with client properties and credentials. The credentials are asked for at each connection to a broker. */
    public static ViewReader reader(String url, String view, ConnectorOptions options) {
        return new KafkaViewReader(TopicAddress.parse(url), view, options);
    }
}
