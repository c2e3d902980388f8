package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.capture.RecordSink;
import dev.lockstep.debezium.json.internal.event.RecordHeader;
import dev.lockstep.debezium.json.internal.event.RecordHeader.Kind;
import dev.lockstep.debezium.json.internal.event.StreamErrors;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/**
 * Makes each event a transaction, in the source's order among the events that have reached Kafka.
 *
 * <p>If a partition goes back in that order, the connector is sending it again, and its records are dropped until it has
 * caught up. Meanwhile its cursor stays before the repeats, so that a later run sees the step back too.
 */
final class SingleEvents implements EventGrouping {
    private static final Comparator<RecordHeader> SOURCE_ORDER =
            Comparator.comparingLong(RecordHeader::previousCommit).thenComparingLong(RecordHeader::lsn);

    private final PartitionBuffers buffers;
    private final RecordSink sink;
    private final Map<TopicPartition, PartitionCursor> lastTaken;

    /** For each partition that has gone back, how many events at its cursor's LSN are still to come again. */
    private final Map<TopicPartition, Long> repeating = new HashMap<>();

    SingleEvents(PartitionBuffers buffers, RecordSink sink, TopicsPosition start) {
        this.buffers = buffers;
        this.sink = sink;
        this.lastTaken = new HashMap<>(start.cursors());
    }

    @Override
    public Optional<Commit> advance() {
        buffers.ofTables().forEach(this::dropRepeats);
        if (!buffers.areHeadsKnown()) {
            return Optional.empty();
        }
        return buffers.ofTables().stream()
                .filter(buffer -> buffer.head() != null)
                .min(Comparator.comparing(buffer -> headOf(buffer).header(), SOURCE_ORDER))
                .map(this::take);
    }

    private void dropRepeats(PartitionBuffer buffer) {
        PartitionCursor last = lastTaken.getOrDefault(buffer.partition(), PartitionCursor.START);
        for (BufferedRecord head = buffer.head(); head != null; head = buffer.head()) {
            if (head.header().kind() == Kind.SNAPSHOT_ROW) {
                throw head.withPlace(StreamErrors.straySnapshotRow(head.header()));
            }
            if (head.header().isBinlog()) {
                throw head.withPlace(
                        StreamErrors.noTransactionMetadata("; transactions=per-event is for PostgreSQL only"));
            }
            int place = last.placeOf(head.header());
            long due = repeating.getOrDefault(buffer.partition(), 0L);
            if (place > 0 || (place == 0 && due == 0)) {
                return;
            }
            if (due == 0) {
                lastTaken.put(buffer.partition(), last.movedTo(head.offset()));
            }
            repeating.put(buffer.partition(), place < 0 ? last.repeats() : due - 1);
            buffer.dropHead();
        }
    }

    private Commit take(PartitionBuffer buffer) {
        BufferedRecord head = headOf(buffer);
        RecordHeader event = head.header();
        head.passTo(sink);
        buffer.dropHead();
        PartitionCursor last = lastTaken.getOrDefault(buffer.partition(), PartitionCursor.START);
        long repeats = last.placeOf(event) == 0 ? last.repeats() + 1 : 1;
        lastTaken.put(
                buffer.partition(), new PartitionCursor(buffer.offset(), event.previousCommit(), event.lsn(), repeats));
        repeating.remove(buffer.partition());
        return new Commit(event.transaction(), event.time());
    }

    private static BufferedRecord headOf(PartitionBuffer buffer) {
        return Objects.requireNonNull(buffer.head());
    }

    @Override
    public Optional<LockstepException> missingEvent() {
        return Optional.empty();
    }

    @Override
    public boolean isOvertaken() {
        return false;
    }

    @Override
    public boolean isBetweenTransactions() {
        return true;
    }

    @Override
    public boolean hasReached(EndOffsets endOffsets) {
        return buffers.ofTables().stream().allMatch(endOffsets::isPassedBy);
    }

    @Override
    public CommitHistory history() {
        return new CommitHistory(0, "");
    }

    @Override
    public Map<TopicPartition, PartitionCursor> cursors() {
        Map<TopicPartition, PartitionCursor> cursors = buffers.cursors();
        cursors.replaceAll((partition, read) -> {
            PartitionCursor last = lastTaken.getOrDefault(partition, PartitionCursor.START);
            return repeating.getOrDefault(partition, 0L) > 0 ? last : last.movedTo(read.offset());
        });
        return cursors;
    }
}
