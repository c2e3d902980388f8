package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.capture.RecordSink;
import dev.lockstep.debezium.json.internal.event.RecordHeader;
import dev.lockstep.debezium.json.internal.event.RecordHeader.Kind;
import dev.lockstep.debezium.json.internal.event.RecordParser;
import dev.lockstep.debezium.json.internal.event.StreamErrors;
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
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(500);

    /** Markers of Kafka's own transactions can follow a partition's last record. */
    private static final int TAIL_OFFSETS = 8;

    private final RecordParser parser = new RecordParser();
    private final BrokerAccess brokers;
    private final PartitionBuffers buffers;
    private final RecordSink sink;
    private @Nullable RecordHeader firstRow;
    private boolean isOver;

    LeadingSnapshot(BrokerAccess brokers, PartitionBuffers buffers, RecordSink sink) {
        this.brokers = brokers;
        this.buffers = buffers;
        this.sink = sink;
    }

    /** Tells whether the snapshot is whole. If not, the connector has sent nothing more for now. */
    boolean takeWhole(Duration settle) {
        takePresentRows();
        while (!isOver && !endsIn(buffers.discover().others())) {
            brokers.pause(RETRY_INTERVAL);
            if (!takePresentRows() && !isOver) {
                return false;
            }
        }
        do {
            brokers.pause(settle);
            buffers.discover();
        } while (takePresentRows());
        return true;
    }

    /** Takes the rows that the topics hold now, and tells whether there were any. */
    boolean takePresentRows() {
        EndOffsets endOffsets = buffers.ends();
        int knownBuffers = buffers.ofTables().size();
        boolean tookAny = false;
        while (!endOffsets.areHeadsKnown()) {
            buffers.fetch(POLL);
            for (PartitionBuffer buffer : buffers.ofTables()) {
                // The definitions of tables come before their rows.
                tookAny |= !buffers.holdsStatements(buffer.partition()) && takeRows(buffer);
            }
            buffers.requireReadable();
        }
        PartitionBuffer transactions = buffers.ofTransactions();
        isOver |= transactions != null && transactions.head() != null;
        // MySQL's first row adds the schema change topic, whose end offset is not among these, so the reading is
        // repeated.
        return (buffers.ofTables().size() > knownBuffers && takePresentRows()) || tookAny;
    }

    /** The CREATE TABLE records that came before the rows. They stay in their buffer. */
    List<byte[]> definitions() {
        return buffers.ofTables().stream()
                .flatMap(buffer -> buffer.leadingDefinitions().stream())
                .toList();
    }

    private boolean takeRows(PartitionBuffer buffer) {
        boolean tookAny = false;
        for (BufferedRecord head = buffer.head(); head != null; head = buffer.head()) {
            RecordHeader row = head.header();
            isOver |= row.endsSnapshot() || row.kind() != Kind.SNAPSHOT_ROW;
            if (row.kind() != Kind.SNAPSHOT_ROW) {
                break;
            }
            firstRow = Objects.requireNonNullElse(firstRow, row);
            if (row.lsn() != firstRow.lsn()) {
                throw head.withPlace(StreamErrors.straySnapshotRow(row));
            }
            head.passTo(sink);
            buffer.dropHead();
            tookAny = true;
        }
        return tookAny;
    }

    Instant time() {
        return firstRow == null ? Instant.now() : firstRow.time();
    }

    /** Looks at the ends of other tables' topics, since the row that is marked last may be one of theirs. */
    private boolean endsIn(Set<TopicPartition> partitions) {
        KafkaConsumer<byte[], byte[]> consumer = brokers.newConsumer();
        try {
            Map<TopicPartition, Long> firsts = brokers.ask(timeout -> consumer.beginningOffsets(partitions, timeout));
            Map<TopicPartition, Long> ends = brokers.ask(timeout -> consumer.endOffsets(partitions, timeout));
            consumer.assign(partitions);
            ends.forEach((partition, end) ->
                    consumer.seek(partition, Math.max(firsts.getOrDefault(partition, 0L), end - TAIL_OFFSETS)));
            while (ends.entrySet().stream()
                    .anyMatch(
                            end -> brokers.ask(timeout -> consumer.position(end.getKey(), timeout)) < end.getValue())) {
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
            RecordHeader header = parser.headerOf(value);
            return header.endsSnapshot()
                    || (header.kind() == Kind.CHANGE && header.lsn() != 0 && !header.isDefinition());
        } catch (LockstepException notAnEvent) {
            return false;
        }
    }
}
