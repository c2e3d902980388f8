package dev.lockstep.kafka.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.kafka.consumer.internal.read.KafkaClients;
import dev.lockstep.kafka.consumer.internal.read.ManifestTopic;
import dev.lockstep.kafka.consumer.internal.read.TopicReader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** Creates the topics of a destination, and reads back what they hold. Its readers share one consumer, so only the newest works. */
final class TopicAdmin implements AutoCloseable {
    private static final Duration DECISION_PAUSE = Duration.ofMillis(20);

    private final KafkaSinkConnector destination;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Admin admin;
    private final TopicSettings settings;

    TopicAdmin(KafkaSinkConnector destination, Consumer<String> notices) {
        this.destination = destination;
        this.consumer = destination.clients().consumer();
        try {
            this.admin =
                    KafkaClients.create(() -> Admin.create(destination.clients().settings(Map.of(), Map.of())));
        } catch (RuntimeException e) {
            KafkaClients.close(consumer);
            throw e;
        }
        this.settings = new TopicSettings(
                admin, TransactionalProducer.largestRecord(destination.clients()), destination.created(), notices);
    }

    void ping() {
        KafkaSinkErrors.await(admin.describeCluster().nodes());
    }

    /** Makes sure that a topic is compacted and does not expire its records, whoever has created it. */
    void ensureCompacted(String topic, boolean isUnused) {
        settings.ensureCompacted(topic, isUnused);
    }

    /** For each topic, the offset after the last record of its first partition, decided or not. */
    Map<String, Long> writtenEnds(List<String> topics) {
        return ends(topics.stream().map(topic -> new TopicPartition(topic, 0)), IsolationLevel.READ_UNCOMMITTED)
                .entrySet()
                .stream()
                .collect(Collectors.toMap(end -> end.getKey().topic(), Map.Entry::getValue));
    }

    Set<String> names() {
        return KafkaSinkErrors.await(admin.listTopics().names());
    }

    /** None if there is no such topic. */
    int partitions(String topic) {
        if (!names().contains(topic)) {
            return 0;
        }
        return requireNonNull(KafkaSinkErrors.await(
                                admin.describeTopics(List.of(topic)).allTopicNames())
                        .get(topic))
                .partitions()
                .size();
    }

    /** Gives its number of partitions. A topic that is there is left as it is. */
    int ensure(String topic, int partitions) {
        int existing = partitions(topic);
        if (existing > 0) {
            return existing;
        }
        settings.create(topic, partitions);
        return partitions;
    }

    /**
     * Waits until all that is committed to a topic can be read. A commit shows a little after it returns, and an open
     * transaction of another producer hides all that follows it.
     */
    void awaitDecided(String topic) {
        int partitions = partitions(topic);
        if (partitions == 0) {
            return;
        }
        Map<TopicPartition, Long> written = ends(topic, partitions, IsolationLevel.READ_UNCOMMITTED);
        long start = System.nanoTime();
        while (ends(topic, partitions, IsolationLevel.READ_COMMITTED).entrySet().stream()
                .anyMatch(decided -> decided.getValue() < requireNonNull(written.get(decided.getKey())))) {
            if (System.nanoTime() - start > destination.clients().patience().toNanos()) {
                throw ErrorCode.SINK_UNAVAILABLE.error("an open Kafka transaction hides the end of " + topic);
            }
            LockSupport.parkNanos(DECISION_PAUSE.toNanos());
        }
    }

    private Map<TopicPartition, Long> ends(String topic, int partitions, IsolationLevel isolation) {
        return ends(IntStream.range(0, partitions).mapToObj(number -> new TopicPartition(topic, number)), isolation);
    }

    private Map<TopicPartition, Long> ends(Stream<TopicPartition> partitions, IsolationLevel isolation) {
        Map<TopicPartition, OffsetSpec> latest =
                partitions.collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest()));
        return KafkaSinkErrors.await(admin.listOffsets(latest, new ListOffsetsOptions(isolation))
                        .all())
                .entrySet()
                .stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, end -> end.getValue().offset()));
    }

    TopicReader reader(String topic) {
        return new TopicReader(consumer, topic, destination.clients());
    }

    /** Refuses a manifest that another store has written. */
    Optional<ManifestTopic.Entry> lastManifest(String topic, UUID store) {
        Optional<ManifestTopic.Entry> last = new ManifestTopic(reader(topic)).last();
        UUID owner = last.map(entry -> entry.manifest().store()).orElse(store);
        if (!owner.equals(store)) {
            throw ErrorCode.SINK_REFUSED
                    .error("the topics hold the history of another store, " + owner)
                    .with(Fact.TOPIC, topic);
        }
        return last;
    }

    /** Any thread may call it. */
    void abort() {
        consumer.wakeup();
        admin.close(Duration.ZERO);
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        KafkaClients.close(consumer);
    }
}
