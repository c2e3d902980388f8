package dev.lockstep.kafka.source;

import dev.lockstep.debezium.json.internal.ConnectorSettings;
import dev.lockstep.kafka.source.internal.DebeziumTopics;
import dev.lockstep.kafka.source.internal.TopicsUrl;
import dev.lockstep.spi.internal.source.SourceFactory;
import dev.lockstep.spi.source.SourceConnector;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/**
 * The topics of a Debezium connector on PostgreSQL, MySQL or MariaDB as a source. docs/guides/kafka-source.md gives the
 * set-up.
 */
public final class KafkaSource {
    private KafkaSource() {}

    /**
     * Reads whole transactions from the topics. The flow declares the tables. Nothing connects until an engine attaches
     * the source.
     *
     * @param url {@code kafka://host:port/pattern}, where the pattern is Debezium's {@code topic.prefix} or a regular
     *     expression
     * @param client further consumer properties, as for SASL or TLS
     */
    public static SourceConnector of(String url, Properties client) {
        return of(url, client, new Properties());
    }

    /** The same, with the properties of the Debezium connector, which settle what its events leave open. */
    public static SourceConnector of(String url, Properties client, Properties connector) {
        ConnectorSettings settings = ConnectorSettings.of(connector);
        TopicsUrl parsed = TopicsUrl.parse(url);
        Map<String, Object> properties = new HashMap<>();
        client.stringPropertyNames().forEach(name -> properties.put(name, client.getProperty(name)));
        client.forEach((name, value) -> properties.put(name.toString(), value));
        return (SourceFactory) notices -> new DebeziumTopics(parsed, properties, settings, notices);
    }
}
