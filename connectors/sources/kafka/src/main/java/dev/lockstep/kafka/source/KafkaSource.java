package dev.lockstep.kafka.source;

import dev.lockstep.kafka.source.internal.KafkaSourceProvider;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.source.SourceConnector;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/**
 * The topics of a Debezium connector on PostgreSQL, MySQL or MariaDB as a source. The flow declares the tables, and nothing
 * connects until an engine attaches the source. docs/guides/kafka-source.md gives the set-up.
 *
 * <pre>{@code
 * SourceConnector shop = KafkaSource.of("kafka://localhost:9092/shop", ConnectorOptions.none()
 *         .withProperties(Map.of("skipped.operations", "none"))
 *         .withCredentials(() -> Credentials.of("lockstep", vault.read("kafka"))));
 * }</pre>
 */
public final class KafkaSource {
    private KafkaSource() {}

    /**
     * Reads whole transactions from the topics.
     *
     * @param url {@code kafka://host:port/pattern}, where the pattern is Debezium's {@code topic.prefix} or a regular
     *     expression
     * @param options the Debezium connector's properties, the consumer's, and credentials. Credentials must name a user.
     *     They log in by SASL/PLAIN over TLS, unless the consumer's properties choose SCRAM or {@code SASL_PLAINTEXT}.
     */
    public static SourceConnector of(String url, ConnectorOptions options) {
        KafkaSourceProvider provider = new KafkaSourceProvider();
        return provider.connector(provider.urlForm().parse(url), options);
    }

    /** The same, with only the consumer's properties, as for SASL or TLS. */
    public static SourceConnector of(String url, Properties client) {
        return of(url, client, new Properties());
    }

    /** The same, with the properties of the Debezium connector too, which settle what its events leave open. */
    public static SourceConnector of(String url, Properties client, Properties connector) {
        Map<String, String> properties = new HashMap<>();
        connector.stringPropertyNames().forEach(name -> properties.put(name, connector.getProperty(name)));
        return of(url, ConnectorOptions.none().withProperties(properties).withClientProperties(client));
    }
}
