package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.Envelope;
import dev.lockstep.debezium.json.internal.Envelope.Kind;
import dev.lockstep.debezium.json.internal.RecordSink;
import dev.lockstep.debezium.json.internal.StreamFaults;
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
final class SingleEvents implements Grouping {
    private static final Comparator<Envelope> SOURCE_ORDER =
            Comparator.comparingLong(Envelope::previousCommit).thenComparingLong(Envelope::lsn);

    private final Lanes lanes;
    private final RecordSink sink;
    private final Map<TopicPartition, Cursor> lastTaken;

    /** For each partition that has gone back, how many events at its cursor's LSN are still to come again. */
    private final Map<TopicPartition, Long> repeating = new HashMap<>();

    SingleEvents(Lanes lanes, RecordSink sink, TopicsPosition start) {
        this.lanes = lanes;
        this.sink = sink;
        this.lastTaken = new HashMap<>(start.cursors());
    }

    @Override
    public Optional<Commit> advance() {
        lanes.ofTables().forEach(this::dropRepeats);
        if (!lanes.showTheirHeads()) {
            return Optional.empty();
        }
        return lanes.ofTables().stream()
                .filter(lane -> lane.head() != null)
                .min(Comparator.comparing(lane -> headOf(lane).envelope(), SOURCE_ORDER))
                .map(this::take);
    }

    private void dropRepeats(Lane lane) {
        Cursor last = lastTaken.getOrDefault(lane.partition(), Cursor.START);
        for (Fetched head = lane.head(); head != null; head = lane.head()) {
            if (head.envelope().kind() == Kind.SNAPSHOT_ROW) {
                throw head.blame(StreamFaults.straySnapshotRow(head.envelope()));
            }
            if (head.envelope().isBinlog()) {
                throw head.blame(StreamFaults.noTransactionMetadata("; transactions=per-event is for PostgreSQL only"));
            }
            int place = last.placeOf(head.envelope());
            long due = repeating.getOrDefault(lane.partition(), 0L);
            if (place > 0 || (place == 0 && due == 0)) {
                return;
            }
            if (due == 0) {
                lastTaken.put(lane.partition(), last.movedTo(head.offset()));
            }
            repeating.put(lane.partition(), place < 0 ? last.repeats() : due - 1);
            lane.dropHead();
        }
    }

    private Commit take(Lane lane) {
        Fetched head = headOf(lane);
        Envelope event = head.envelope();
        head.passTo(sink);
        lane.dropHead();
        Cursor last = lastTaken.getOrDefault(lane.partition(), Cursor.START);
        long repeats = last.placeOf(event) == 0 ? last.repeats() + 1 : 1;
        lastTaken.put(lane.partition(), new Cursor(lane.offset(), event.previousCommit(), event.lsn(), repeats));
        repeating.remove(lane.partition());
        return new Commit(event.transaction(), event.time());
    }

    private static Fetched headOf(Lane lane) {
        return Objects.requireNonNull(lane.head());
    }

    @Override
    public Optional<LockstepException> lack() {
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
    public boolean hasReached(Goal goal) {
        return lanes.ofTables().stream().allMatch(goal::isPassedBy);
    }

    @Override
    public CommitHistory history() {
        return new CommitHistory(0, "");
    }

    @Override
    public Map<TopicPartition, Cursor> cursors() {
        Map<TopicPartition, Cursor> cursors = lanes.cursors();
        cursors.replaceAll((partition, read) -> {
            Cursor last = lastTaken.getOrDefault(partition, Cursor.START);
            return repeating.getOrDefault(partition, 0L) > 0 ? last : last.movedTo(read.offset());
        });
        return cursors;
    }
}
