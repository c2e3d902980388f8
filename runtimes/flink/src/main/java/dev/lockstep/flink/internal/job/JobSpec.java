package dev.lockstep.flink.internal.job;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.kafka.KafkaSink;
import dev.lockstep.kafka.source.internal.DebeziumTopics;
import dev.lockstep.kafka.source.internal.TopicsUrl;
import dev.lockstep.spi.sink.SinkConnector;
import java.io.Serializable;
import java.util.Map;
import java.util.Properties;
import org.slf4j.LoggerFactory;

/**
 * All that a subtask needs to know. It plans the flow for itself, since a plan has no stored form.
 *
 * @param kafka the properties of the source's clients
 * @param debezium those of the connector that writes the topics
 */
public record JobSpec(
        String flow,
        String flowName,
        String source,
        Map<String, String> kafka,
        Map<String, String> debezium,
        boolean untilIdle,
        Destination destination)
        implements Serializable {
    /** Names the sink, on whichever machine comes to publish. */
    @FunctionalInterface
    public interface Destination extends Serializable {
        SinkConnector sink();

        static Destination ofTopics(String url, Map<String, String> kafka) {
            if (url.contains("format=arrow")) {
                throw ErrorCode.BAD_ARGUMENT.error("the Flink job publishes JSON only, and has no format=arrow");
            }
            return () -> {
                Properties client = new Properties();
                client.putAll(kafka);
                return KafkaSink.to(url, client);
            };
        }
    }

    public StagedFlow staged() {
        return StagedFlow.of(flow, flowName);
    }

    public ConnectorSettings connector() {
        return ConnectorSettings.of(debezium);
    }

    public DebeziumTopics topics() {
        return new DebeziumTopics(TopicsUrl.parse(source), Map.copyOf(kafka), connector(), JobSpec::notice);
    }

    public static void notice(String sentence) {
        LoggerFactory.getLogger(JobSpec.class).warn(sentence);
    }
}
