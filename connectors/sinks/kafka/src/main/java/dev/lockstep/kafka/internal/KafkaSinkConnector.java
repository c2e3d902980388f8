package dev.lockstep.kafka.internal;

import dev.lockstep.kafka.consumer.internal.read.KafkaClients;
import dev.lockstep.kafka.consumer.internal.wire.TopicAddress;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/**
 * The topics under one prefix, and how to reach them.
 *
 * @param created the topics that this publisher has created, over all its connections
 * @param nanoTime the clock by which a Kafka transaction ages
 */
public record KafkaSinkConnector(
        TopicAddress address,
        TopicOptions options,
        KafkaClients clients,
        KnownManifests known,
        Set<String> created,
        LongSupplier nanoTime)
        implements SinkConnector {
    public static KafkaSinkConnector of(String url, ConnectorOptions options, LongSupplier nanoTime) {
        return of(TopicAddress.FORM.parse(url), options, nanoTime);
    }

    static KafkaSinkConnector of(ConnectorUrl url, ConnectorOptions options, LongSupplier nanoTime) {
        TopicAddress address = TopicAddress.of(url);
        return new KafkaSinkConnector(
                address,
                TopicOptions.of(url),
                new KafkaClients(address, options),
                new KnownManifests(),
                ConcurrentHashMap.newKeySet(),
                nanoTime);
    }

    @Override
    public String name() {
        return address.toString();
    }

    @Override
    public boolean keepsHistory() {
        return true;
    }

    @Override
    public Sink open(SinkContext context) {
        return TopicSink.open(this, context);
    }
}
