package dev.lockstep.kafka.source.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.event.RecordHeader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.kafka.consumer.internal.read.KafkaClients;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceMonitor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the topics of some tables, the transaction topic and the schema change topic, each partition into its {@link PartitionBuffer}.
 * The buffers share the memory evenly and a full one is paused, so a partition that runs ahead cannot crowd out the one that
 * is waited for.
 */
final class PartitionBuffers implements AutoCloseable {
    private static final Duration DISCOVERY_INTERVAL = Duration.ofSeconds(2);

    /** A broker that has just started may not list a topic at once. */
    private static final int ABSENCES_UNTIL_GONE = 3;

    private final TopicsUrl url;
    private final BrokerAccess brokers;
    private final ConnectorSettings settings;
    private final List<RelationName> tables;
    private final TopicsPosition start;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Map<TopicPartition, PartitionBuffer> all = new LinkedHashMap<>();
    private final List<PartitionBuffer> ofTables = new ArrayList<>();
    private @Nullable PartitionBuffer ofTransactions;
    private final Set<TopicPartition> ofStatements = new HashSet<>();
    private final Map<String, String> topicIds = new HashMap<>();

    /** The names of missing topics that have been checked for a hiding ACL, so that the brokers are asked only once. */
    private final Set<Set<String>> knownAbsent = new HashSet<>();

    private EndOffsets lastEnds = new EndOffsets(Map.of());
    private boolean isOfBinlog;
    private int absences;
    private long discoveredNanos;

    PartitionBuffers(
            TopicsUrl url,
            BrokerAccess brokers,
            ConnectorSettings settings,
            List<TypedTable> tables,
            TopicsPosition start) {
        this.settings = settings;
        this.topicIds.putAll(start.topicIds());
        this.url = url;
        this.brokers = brokers;
        this.tables = tables.stream().map(TypedTable::name).toList();
        this.start = start;

        this.consumer = brokers.newConsumer();
    }

    /** Gives a buffer to each partition that has none yet. One that the position does not know is read from offset 0. */
    ConnectorTopics discover() {
        ConnectorTopics layout = ConnectorTopics.of(brokers.ask(consumer::listTopics), url, tables);
        discoveredNanos = System.nanoTime();
        List<TopicPartition> found = layout.ofTables().stream()
                .filter(partition -> !all.containsKey(partition))
                .toList();
        if (!found.isEmpty()) {
            brokers.refuseCompacted(found.stream().map(TopicPartition::topic).collect(Collectors.toSet()));
            found.forEach(partition ->
                    ofTables.add(open(partition, start.cursor(partition).offset(), record -> true)));
        }
        if (ofTransactions == null && layout.ofTransactions() != null) {
            ofTransactions = open(
                    layout.ofTransactions(),
                    start.cursor(layout.ofTransactions()).offset(),
                    record -> true);
        }
        layout.ofStatements().stream()
                .filter(partition -> !all.containsKey(partition)
                        && (isOfBinlog || start.cursors().containsKey(partition)))
                .forEach(this::openStatements);
        requireSameTopics();
        requireNoneHidden(layout);
        return layout;
    }

    /**
     * Opens the schema change topic. A position without it, as all {@code kafka1} positions are, starts wherever retention has
     * left it.
     */
    private void openStatements(TopicPartition partition) {
        long offset = start.cursors().containsKey(partition)
                ? start.cursor(partition).offset()
                : brokers.ask(time -> consumer.beginningOffsets(List.of(partition), time))
                        .getOrDefault(partition, 0L);
        ofStatements.add(partition);
        ofTables.add(open(partition, offset, record -> record.touches(tables)));
    }

    private void requireSameTopics() {
        Set<String> topics =
                all.keySet().stream().map(TopicPartition::topic).collect(Collectors.toCollection(TreeSet::new));
        Map<String, String> ids = brokers.idsOf(topics);
        requireSame(topicIds, ids);
        topicIds.putAll(ids);
        topics.removeAll(ids.keySet());
        absences = topics.isEmpty() ? 0 : absences + 1;
        if (absences >= ABSENCES_UNTIL_GONE) {
            throw ErrorCode.SOURCE_MISMATCH.error(
                    "the store has read " + String.join(" and ", topics) + ", which is gone");
        }
    }

    /** Refuses to read a table again from topics that are not those of a position. */
    void requireIds(TopicsPosition position) {
        requireSame(position.topicIds(), topicIds);
    }

    private static void requireSame(Map<String, String> earlier, Map<String, String> ids) {
        ids.forEach((topic, id) -> {
            String known = earlier.getOrDefault(topic, BrokerAccess.NO_ID);
            if (!known.equals(BrokerAccess.NO_ID) && !known.equals(id)) {
                throw ErrorCode.SOURCE_MISMATCH.error("topic " + topic + " has been made anew since the store read it");
            }
        });
    }

    private void requireNoneHidden(ConnectorTopics layout) {
        boolean isCounted = !url.isPerEvent();
        for (Set<String> names :
                layout.absent(tables, isCounted, isCounted && isOfBinlog && settings.sendsSchemaChanges())) {
            if (knownAbsent.add(names) && names.stream().allMatch(brokers::hides)) {
                throw ErrorCode.CONNECTOR_SETUP
                        .error("an ACL hides topic " + String.join(" or ", new TreeSet<>(names))
                                + ", so it is not known to be empty")
                        .with(
                                Fact.REMEDY,
                                "allow Read and Describe on all topics whose names start with "
                                        + layout.prefix().orElse(""));
            }
        }
    }

    Map<String, String> topicIds() {
        return topicIds;
    }

    boolean holdsStatements(TopicPartition partition) {
        return ofStatements.contains(partition);
    }

    private PartitionBuffer open(TopicPartition partition, long offset, Predicate<RecordHeader> keeps) {
        PartitionBuffer buffer = new PartitionBuffer(partition, offset, keeps);
        all.put(partition, buffer);
        consumer.assign(all.keySet());
        consumer.seek(partition, buffer.offset());
        return buffer;
    }

    /** Refuses to go on without a partition that the store has read and still needs. */
    void requireThoseOfPosition() {
        for (TopicPartition partition : start.cursors().keySet()) {
            String topic = partition.topic();
            boolean isNeeded = ConnectorTopics.prefixOf(topic, tables).isPresent()
                    || (ConnectorTopics.holdsTransactions(topic) && ofTransactions == null && !url.isPerEvent());
            if (isNeeded && !all.containsKey(partition)) {
                throw ErrorCode.SOURCE_MISMATCH.error(
                        "the store has read " + partition + ", which is gone or does not match the pattern");
            }
        }
    }

    /** Tells whether any record came within the time. */
    boolean fetch(Duration timeout) {
        brokers.requireRunning();
        if (System.nanoTime() - discoveredNanos > DISCOVERY_INTERVAL.toNanos()) {
            discover();
            ends();
        }
        brokers.monitor().backlog(lastEnds.distance(), SourceMonitor.Unit.RECORDS);
        if (all.isEmpty()) {
            brokers.pause(timeout);
            return false;
        }
        Map<Boolean, List<TopicPartition>> byRoom = all.values().stream()
                .collect(Collectors.partitioningBy(
                        buffer -> buffer.takesMore(url.bufferBytes() / all.size()),
                        Collectors.mapping(PartitionBuffer::partition, Collectors.toList())));
        consumer.pause(byRoom.getOrDefault(false, List.of()));
        consumer.resume(byRoom.getOrDefault(true, List.of()));
        boolean hasFetched = poll(timeout);
        if (!isOfBinlog && hasFetched && all.values().stream().anyMatch(PartitionBuffer::isOfBinlog)) {
            // Only now is the schema change topic known to be needed.
            isOfBinlog = true;
            discover();
        }
        return hasFetched;
    }

    private boolean poll(Duration timeout) {
        try {
            ConsumerRecords<byte[], byte[]> records = consumer.poll(timeout);
            all.forEach((partition, buffer) -> buffer.add(records.records(partition)));
            all.values().forEach(this::passMarkers);
            return !records.isEmpty();
        } catch (OffsetOutOfRangeException e) {
            Map.Entry<TopicPartition, Long> lost =
                    e.offsetOutOfRangePartitions().entrySet().iterator().next();
            long first = brokers.ask(time -> consumer.beginningOffsets(List.of(lost.getKey()), time))
                    .getOrDefault(lost.getKey(), 0L);
            throw ErrorCode.OFFSET_LOST.error("offset " + lost.getValue() + " of " + lost.getKey() + " is needed, but "
                    + (first > lost.getValue()
                            ? "topic retention has removed all before " + first
                            : "the partition ends before it, so it has been cut short or made anew"));
        }
    }

    /** The consumer passes the markers and the aborted records of Kafka's own transactions, which shows only in its position. */
    private void passMarkers(PartitionBuffer buffer) {
        try {
            buffer.skipTo(consumer.position(buffer.partition(), Duration.ZERO));
        } catch (TimeoutException leaderHasChanged) {
            // The consumer is checking its position with the new leader, and a later poll finds it settled.
        }
    }

    List<RelationName> tables() {
        return tables;
    }

    List<PartitionBuffer> ofTables() {
        return ofTables;
    }

    @Nullable
    PartitionBuffer ofTransactions() {
        return ofTransactions;
    }

    /** Where each partition ends now. */
    EndOffsets ends() {
        Map<PartitionBuffer, Long> ends = new HashMap<>();
        brokers.ask(timeout -> consumer.endOffsets(all.keySet(), timeout))
                .forEach((partition, end) -> ends.put(requireNonNull(all.get(partition)), end));
        lastEnds = new EndOffsets(ends);
        return lastEnds;
    }

    /** Whether each partition has its next record buffered, or its broker has said that there is none. */
    boolean areHeadsKnown() {
        return all.values().stream()
                .allMatch(buffer -> buffer.hasHead()
                        || consumer.currentLag(buffer.partition()).orElse(1) <= 0);
    }

    void requireReadable() {
        all.values().forEach(PartitionBuffer::requireReadable);
    }

    Map<TopicPartition, PartitionCursor> cursors() {
        Map<TopicPartition, PartitionCursor> cursors = new HashMap<>();
        all.forEach((partition, buffer) -> cursors.put(partition, PartitionCursor.at(buffer.offset())));
        return cursors;
    }

    @Override
    public void close() {
        KafkaClients.close(consumer);
    }
}
