package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.kafka.consumer.internal.KafkaLogin;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.UrlForm;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceProvider;
import java.util.HashMap;
import java.util.Map;

/** Makes Debezium's topics the source of {@code kafka://} URLs. */
public final class KafkaSourceProvider implements SourceProvider {
    @Override
    public UrlForm urlForm() {
        return TopicsUrl.FORM;
    }

    @Override
    public SourceConnector connector(ConnectorUrl url, ConnectorOptions options) {
        TopicsUrl topics = TopicsUrl.of(url);
        ConnectorSettings settings = ConnectorSettings.of(options.properties());
        Map<String, Object> client = new HashMap<>(options.clientProperties());
        KafkaLogin.addTo(client, options);
        return context -> new DebeziumTopics(topics, client, settings, context.notices());
    }
}
