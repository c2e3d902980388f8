package dev.lockstep.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.flink.internal.Recording.Message;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;

/** The topics of one connector, under a prefix of their own, to be filled at any pace. */
final class Topics {
    /** What a job is told of the connector that wrote them. */
    static final Map<String, String> CONNECTOR = Map.of(
            "skipped.operations",
            "none",
            "time.precision.mode",
            "adaptive",
            "value.converter.replace.null.with.default",
            "false");

    private static final AtomicInteger PREFIXES = new AtomicInteger();
    private static final int MESSAGES_FOR_THREE_PARTITIONS = 50;

    private final ScratchKafka kafka = ScratchKafka.shared();
    private final String prefix = "db" + PREFIXES.incrementAndGet();

    /** Makes those that the messages will need. */
    Topics(List<Message> messages) {
        List<NewTopic> topics =
                messages.stream()
                        .collect(Collectors.groupingBy(Message::topic, Collectors.counting()))
                        .entrySet()
                        .stream()
                        .map(topic -> new NewTopic(
                                nameOf(topic.getKey()),
                                topic.getKey().equals(Recording.MARKERS)
                                                || topic.getValue() < MESSAGES_FOR_THREE_PARTITIONS
                                        ? 1
                                        : 3,
                                (short) 1))
                        .toList();
        try (Admin admin = kafka.admin()) {
            admin.createTopics(topics)
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
    }

    /** The prefix alone names the schema change topic. */
    private String nameOf(String topic) {
        return topic.isEmpty() ? prefix : prefix + "." + topic;
    }

    String url() {
        return "kafka://" + kafka.bootstrap() + "/" + prefix + "?settle-ms=0";
    }

    void send(List<Message> messages) {
        Map<String, Object> settings = kafka.clientSettings();
        // A new partition can refuse the first batch and take the second, after which the first never gets in.
        settings.putAll(Map.of("batch.size", 262_144, "linger.ms", 50, "max.in.flight.requests.per.connection", 1));
        List<Future<RecordMetadata>> sent = new ArrayList<>();
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            messages.forEach(message -> sent.add(
                    producer.send(new ProducerRecord<>(nameOf(message.topic()), message.key(), message.value()))));
        }
        assertThat(sent).allSatisfy(Future::get);
    }
}
