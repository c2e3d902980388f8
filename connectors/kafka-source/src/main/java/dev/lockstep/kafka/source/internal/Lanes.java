package dev.lockstep.kafka.source.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.source.SourceTable;
import dev.lockstep.format.internal.type.RelationName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads the partitions of some tables, and the transaction topic, each into its {@link Lane}. The lanes share the buffer
 * evenly, and a full one is paused, so a partition that runs ahead cannot crowd out the one that is waited for.
 */
final class Lanes implements AutoCloseable {
    private static final Duration DISCOVERY_INTERVAL = Duration.ofSeconds(2);

    private final TopicsUrl url;
    private final Cluster cluster;
    private final List<RelationName> tables;
    private final TopicsPosition start;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Map<TopicPartition, Lane> all = new LinkedHashMap<>();
    private final List<Lane> ofTables = new ArrayList<>();
    private @Nullable Lane ofTransactions;
    private long discoveredNanos;

    Lanes(TopicsUrl url, Cluster cluster, List<SourceTable> tables, TopicsPosition start) {
        this.url = url;
        this.cluster = cluster;
        this.tables = tables.stream().map(SourceTable::name).toList();
        this.start = start;
        this.consumer = cluster.newConsumer();
    }

    /** Gives a lane to each partition that has none yet. One that the position does not know is read from offset 0. */
    Layout discover() {
        Layout layout = Layout.of(cluster.ask(consumer::listTopics), url, tables);
        discoveredNanos = System.nanoTime();
        List<TopicPartition> found = layout.ofTables().stream()
                .filter(partition -> !all.containsKey(partition))
                .toList();
        if (!found.isEmpty()) {
            cluster.refuseCompacted(found.stream().map(TopicPartition::topic).collect(Collectors.toSet()));
            found.forEach(partition -> ofTables.add(open(partition)));
        }
        if (ofTransactions == null && layout.ofTransactions() != null) {
            ofTransactions = open(layout.ofTransactions());
        }
        return layout;
    }

    private Lane open(TopicPartition partition) {
        Lane lane = new Lane(partition, start.cursor(partition).offset());
        all.put(partition, lane);
        consumer.assign(all.keySet());
        consumer.seek(partition, lane.offset());
        return lane;
    }

    /** Refuses to go on without a partition that the store has read and still needs. */
    void requireThoseOfPosition() {
        for (TopicPartition partition : start.cursors().keySet()) {
            String topic = partition.topic();
            boolean isNeeded = Layout.prefixOf(topic, tables).isPresent()
                    || (Layout.holdsTransactions(topic) && ofTransactions == null && !url.isPerEvent());
            if (isNeeded && !all.containsKey(partition)) {
                throw ErrorCode.SOURCE_MISMATCH.error(
                        "the store has read " + partition + ", which is gone or does not match the pattern");
            }
        }
    }

    /** Tells whether any record came within the time. */
    boolean fetch(Duration timeout) {
        cluster.requireRunning();
        if (System.nanoTime() - discoveredNanos > DISCOVERY_INTERVAL.toNanos()) {
            discover();
        }
        if (all.isEmpty()) {
            cluster.pause(timeout);
            return false;
        }
        Map<Boolean, List<TopicPartition>> byRoom = all.values().stream()
                .collect(Collectors.partitioningBy(
                        lane -> lane.takesMore(url.bufferBytes() / all.size()),
                        Collectors.mapping(Lane::partition, Collectors.toList())));
        consumer.pause(byRoom.getOrDefault(false, List.of()));
        consumer.resume(byRoom.getOrDefault(true, List.of()));
        ConsumerRecords<byte[], byte[]> records = poll(timeout);
        records.nextOffsets()
                .forEach((partition, next) ->
                        requireNonNull(all.get(partition)).add(records.records(partition), next.offset()));
        return !records.isEmpty();
    }

    private ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        try {
            return consumer.poll(timeout);
        } catch (OffsetOutOfRangeException e) {
            Map.Entry<TopicPartition, Long> lost =
                    e.offsetOutOfRangePartitions().entrySet().iterator().next();
            long first = cluster.ask(time -> consumer.beginningOffsets(List.of(lost.getKey()), time))
                    .getOrDefault(lost.getKey(), 0L);
            throw ErrorCode.OFFSET_LOST.error("offset " + lost.getValue() + " of " + lost.getKey() + " is needed, but "
                    + (first > lost.getValue()
                            ? "topic retention has removed all before " + first
                            : "the partition ends before it, so it has been cut short or made anew"));
        }
    }

    List<RelationName> tables() {
        return tables;
    }

    List<Lane> ofTables() {
        return ofTables;
    }

    @Nullable
    Lane ofTransactions() {
        return ofTransactions;
    }

    /** Where each partition ends now. */
    Goal ends() {
        Map<Lane, Long> ends = new HashMap<>();
        cluster.ask(timeout -> consumer.endOffsets(all.keySet(), timeout))
                .forEach((partition, end) -> ends.put(requireNonNull(all.get(partition)), end));
        return new Goal(ends);
    }

    /** Whether each lane has its next record, or has been told by its broker that there is none. */
    boolean showTheirHeads() {
        return all.values().stream()
                .allMatch(lane -> lane.isOccupied()
                        || consumer.currentLag(lane.partition()).orElse(1) <= 0);
    }

    void requireSound() {
        all.values().forEach(Lane::requireSound);
    }

    Map<TopicPartition, Cursor> cursors() {
        Map<TopicPartition, Cursor> cursors = new HashMap<>();
        all.forEach((partition, lane) -> cursors.put(partition, Cursor.at(lane.offset())));
        return cursors;
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
