package dev.lockstep.kafka.internal;

import dev.lockstep.kafka.consumer.internal.wire.TopicAddress;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.UrlForm;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkProvider;

/** Offers the sink for {@code kafka://} URLs. */
public final class KafkaSinkProvider implements SinkProvider {
    @Override
    public UrlForm urlForm() {
        return TopicAddress.FORM;
    }

    @Override
    public SinkConnector connector(ConnectorUrl url, ConnectorOptions options) {
        return KafkaSinkConnector.of(url, options, System::nanoTime);
    }
}
