package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.Envelope;
import dev.lockstep.debezium.json.internal.Envelope.Kind;
import dev.lockstep.debezium.json.internal.RecordParser;
import dev.lockstep.debezium.json.internal.RecordSink;
import dev.lockstep.debezium.json.internal.StreamFaults;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.kafka.consumer.internal.read.KafkaClients;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Passes on the snapshot rows with which the partitions start.
 *
 * <p>Debezium does not count a snapshot's rows, and its last row can overtake those of other partitions. So the snapshot
 * counts as whole once the connector is known to be past it and no row has come for a while. A row that comes even later stops
 * the run.
 */
final class LeadingSnapshot {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(500);

    /** Markers of Kafka's own transactions can follow a partition's last record. */
    private static final int TAIL_OFFSETS = 8;

    private final RecordParser parser = new RecordParser();
    private final Cluster cluster;
    private final Lanes lanes;
    private final RecordSink sink;
    private @Nullable Envelope firstRow;
    private boolean isOver;

    LeadingSnapshot(Cluster cluster, Lanes lanes, RecordSink sink) {
        this.cluster = cluster;
        this.lanes = lanes;
        this.sink = sink;
    }

    /** Tells whether the snapshot is whole. If not, the connector has sent nothing more for now. */
    boolean takeWhole(Duration settle) {
        takePresentRows();
        while (!isOver && !endsIn(lanes.discover().others())) {
            cluster.pause(LOOK_INTERVAL);
            if (!takePresentRows() && !isOver) {
                return false;
            }
        }
        do {
            cluster.pause(settle);
            lanes.discover();
        } while (takePresentRows());
        return true;
    }

    /** Takes the rows that the topics hold now, and tells whether there were any. */
    boolean takePresentRows() {
        Goal goal = lanes.ends();
        int knownLanes = lanes.ofTables().size();
        boolean tookAny = false;
        while (!goal.isInSight()) {
            lanes.fetch(POLL);
            for (Lane lane : lanes.ofTables()) {
                // The definitions of tables come before their rows.
                tookAny |= !lanes.holdsStatements(lane.partition()) && takeRows(lane);
            }
            lanes.requireSound();
        }
        Lane transactions = lanes.ofTransactions();
        isOver |= transactions != null && transactions.head() != null;
        // MySQL's first row adds the schema change topic, whose end offset is not among these, so the reading is
        // repeated.
        return (lanes.ofTables().size() > knownLanes && takePresentRows()) || tookAny;
    }

    /** The CREATE TABLE records that came before the rows. They stay in their lane. */
    List<byte[]> definitions() {
        return lanes.ofTables().stream()
                .flatMap(lane -> lane.leadingDefinitions().stream())
                .toList();
    }

    private boolean takeRows(Lane lane) {
        boolean tookAny = false;
        for (Fetched head = lane.head(); head != null; head = lane.head()) {
            Envelope row = head.envelope();
            isOver |= row.endsSnapshot() || row.kind() != Kind.SNAPSHOT_ROW;
            if (row.kind() != Kind.SNAPSHOT_ROW) {
                break;
            }
            firstRow = Objects.requireNonNullElse(firstRow, row);
            if (row.lsn() != firstRow.lsn()) {
                throw head.blame(StreamFaults.straySnapshotRow(row));
            }
            head.passTo(sink);
            lane.dropHead();
            tookAny = true;
        }
        return tookAny;
    }

    Instant time() {
        return firstRow == null ? Instant.now() : firstRow.time();
    }

    /** Looks at the ends of other tables' topics, since the row that is marked last may be one of theirs. */
    private boolean endsIn(Set<TopicPartition> partitions) {
        KafkaConsumer<byte[], byte[]> consumer = cluster.newConsumer();
        try {
            Map<TopicPartition, Long> firsts = cluster.ask(timeout -> consumer.beginningOffsets(partitions, timeout));
            Map<TopicPartition, Long> ends = cluster.ask(timeout -> consumer.endOffsets(partitions, timeout));
            consumer.assign(partitions);
            ends.forEach((partition, end) ->
                    consumer.seek(partition, Math.max(firsts.getOrDefault(partition, 0L), end - TAIL_OFFSETS)));
            while (ends.entrySet().stream()
                    .anyMatch(
                            end -> cluster.ask(timeout -> consumer.position(end.getKey(), timeout)) < end.getValue())) {
                for (ConsumerRecord<byte[], byte[]> tail : consumer.poll(POLL)) {
                    if (showsEnd(tail.value())) {
                        return true;
                    }
                }
            }
            return false;
        } finally {
            KafkaClients.close(consumer);
        }
    }

    private boolean showsEnd(byte[] value) {
        try {
            Envelope envelope = parser.envelopeOf(value);
            return envelope.endsSnapshot()
                    || (envelope.kind() == Kind.CHANGE && envelope.lsn() != 0 && !envelope.isDefinition());
        } catch (LockstepException notAnEvent) {
            return false;
        }
    }
}
