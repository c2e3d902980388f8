package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.BinlogCommits;
import dev.lockstep.debezium.json.internal.Envelope;
import dev.lockstep.debezium.json.internal.Envelope.Kind;
import dev.lockstep.debezium.json.internal.RecordSink;
import dev.lockstep.debezium.json.internal.StreamFaults;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Follows the ENDs of the transaction topic, which are in commit order and count each table's events.
 *
 * <p>An event is known by its transaction, its table and its number there, so the next one of each table can be looked
 * up in whichever partition has it, and a second copy is never asked for. Among those the lowest total order goes first.
 * Events go to the engine as they are found, so a transaction may be larger than the buffer.
 *
 * <p>A TRUNCATE of MySQL's has no END. It goes before the first END with a higher number, or last if there is none.
 */
final class CountedTransactions implements Grouping {
    private final Lanes lanes;
    private final RecordSink sink;

    /** Transactions with a BEGIN and no END so far. A restarted connector sends earlier ones in between. */
    private final Set<String> begun = new HashSet<>();

    private final Map<String, Long> taken = new HashMap<>();
    private final List<String> unfinishedTables = new ArrayList<>();

    /** For each table, the last END of this run that counted it. Only an event up to there can be a second copy. */
    private final Map<String, Long> lastCounted = new HashMap<>();

    private final Map<String, Long> lastTruncated = new HashMap<>();
    private final long firstCommit;
    private @Nullable Envelope openEnd;
    private @Nullable Envelope lastEvent;
    private long lastCommit;

    CountedTransactions(Lanes lanes, RecordSink sink, long lastCommit) {
        this.lanes = lanes;
        this.sink = sink;
        this.firstCommit = lastCommit;
        this.lastCommit = lastCommit;
    }

    @Override
    public Optional<Commit> advance() {
        dropWhatIsDone();
        if (openEnd == null) {
            openNext();
        }
        Envelope end = openEnd;
        if (end == null) {
            return takeLoneTruncate();
        }
        if (isOvertaken()) {
            return Optional.empty();
        }
        boolean isWhole = takeEvents(end);
        dropWhatIsDone();
        if (!isWhole) {
            return Optional.empty();
        }
        requireNoneLeft(end);
        openEnd = null;
        lastCommit = end.lsn();
        taken.keySet().forEach(table -> lastCounted.put(table, end.lsn()));
        return Optional.of(new Commit(
                end.transaction(), Objects.requireNonNullElse(lastEvent, end).time()));
    }

    private Optional<Commit> takeLoneTruncate() {
        Lane lane = earliestIfLone(Long.MAX_VALUE);
        Fetched truncate = lane == null ? null : lane.head();
        Lane markers = lanes.ofTransactions();
        boolean isDue = (markers != null && markers.head() != null) || begun.isEmpty();
        if (lane == null || truncate == null || !isDue || !lanes.showTheirHeads()) {
            return Optional.empty();
        }
        truncate.passTo(sink);
        lane.dropHead();
        Envelope event = truncate.envelope();
        lastTruncated.put(event.table(), event.lsn() + 1);
        lastCounted.put(event.table(), event.lsn() + 1);
        return Optional.of(new Commit(event.transaction(), event.time()));
    }

    /** The lane with the earliest event, if that is a TRUNCATE without an END from before a commit. */
    private @Nullable Lane earliestIfLone(long commit) {
        Lane earliest = null;
        Envelope first = null;
        for (Lane lane : lanes.ofTables()) {
            Fetched head = lane.head();
            if (head != null && (first == null || head.envelope().lsn() < first.lsn())) {
                earliest = lane;
                first = head.envelope();
            }
        }
        return first != null && first.isLone() && first.isCommittedBy(commit) ? earliest : null;
    }

    @Override
    public boolean isOvertaken() {
        return openEnd != null && openEnd.isBinlog() && earliestIfLone(openEnd.lsn()) != null;
    }

    /** Numbers of another series say nothing of what came before. */
    private void requireSameSeries(Fetched record) {
        Envelope envelope = record.envelope();
        if (envelope.isBinlog() && lastCommit != 0 && !BinlogCommits.areOfOneSeries(envelope.lsn(), lastCommit)) {
            throw record.blame(
                    ErrorCode.CONNECTOR_SETUP.error(
                            "transaction " + envelope.transaction()
                                    + " is from another server or domain than the last one, so their order is unknown; start over and rebuild"));
        }
    }

    private void openNext() {
        Lane markers = lanes.ofTransactions();
        // A lane that is yet to be fetched may hold a transaction whose markers are lost.
        if (markers == null || markers.head() == null || !lanes.showTheirHeads()) {
            return;
        }
        for (Fetched marker = markers.head(); marker != null && openEnd == null; marker = markers.head()) {
            Envelope envelope = marker.envelope();
            String transaction = String.valueOf(envelope.transaction());
            if (envelope.kind() == Kind.BEGIN) {
                begun.add(transaction);
            } else if (envelope.kind() == Kind.END) {
                begun.remove(transaction);
                requireSameSeries(marker);
                if (envelope.lsn() > lastCommit) {
                    if (envelope.isBinlog() && earliestIfLone(envelope.lsn()) != null) {
                        return;
                    }
                    open(marker);
                }
            }
            markers.dropHead();
        }
    }

    private void open(Fetched end) {
        if (!begun.isEmpty()) {
            throw end.blame(lacksEnd(begun.iterator().next()));
        }
        requireNoneBefore(end.envelope());
        if (end.envelope().tableCounts().keySet().stream()
                .anyMatch(table ->
                        lastTruncated.getOrDefault(table, 0L) > end.envelope().lsn())) {
            throw end.blame(StreamFaults.brokenTransaction(
                    end.envelope().transaction(), "has reached Kafka after a later TRUNCATE; start over and rebuild"));
        }
        openEnd = end.envelope();
        lastEvent = null;
        taken.clear();
        end.envelope().tableCounts().keySet().stream().filter(this::isRead).forEach(unfinishedTables::add);
    }

    private void requireNoneBefore(Envelope end) {
        for (Lane lane : lanes.ofTables()) {
            Fetched head = lane.head();
            if (head != null
                    && head.envelope().isCommittedBy(end.lsn())
                    && !Objects.equals(head.envelope().transaction(), end.transaction())) {
                throw head.blame(lacksEnd(head.envelope().transaction()));
            }
        }
    }

    private static LockstepException lacksEnd(@Nullable String transaction) {
        return StreamFaults.brokenTransaction(transaction, "has no END, but a later one has");
    }

    private boolean isRead(String counted) {
        return lanes.tables().stream()
                .anyMatch(table -> table.schema() == null
                        ? counted.endsWith('.' + table.name())
                        : counted.equals(table.schema() + '.' + table.name()));
    }

    private boolean takeEvents(Envelope end) {
        while (!unfinishedTables.isEmpty()) {
            Fetched next = nextEvent(end);
            if (next == null) {
                return false;
            }
            next.passTo(sink);
            Envelope event = next.envelope();
            lastEvent = event;
            taken.put(event.table(), event.tableOrder());
            if (event.tableOrder() >= end.tableCounts().getOrDefault(event.table(), 0L)) {
                unfinishedTables.remove(event.table());
            }
        }
        return true;
    }

    /** Null until every unfinished table shows its next event, since any of them may be the earliest. */
    private @Nullable Fetched nextEvent(Envelope end) {
        Fetched earliest = null;
        for (String table : unfinishedTables) {
            Fetched next = nextOf(table, end);
            if (next == null) {
                return null;
            }
            if (earliest == null
                    || next.envelope().totalOrder() < earliest.envelope().totalOrder()) {
                earliest = next;
            }
        }
        return earliest;
    }

    private @Nullable Fetched nextOf(String table, Envelope end) {
        for (Lane lane : lanes.ofTables()) {
            Fetched event = lane.find(end.transaction(), table, takenOf(table) + 1);
            if (event != null) {
                return event;
            }
        }
        return null;
    }

    private long takenOf(String table) {
        return taken.getOrDefault(table, 0L);
    }

    private void dropWhatIsDone() {
        for (Lane lane : lanes.ofTables()) {
            for (Fetched head = lane.head(); head != null && isDone(head); head = lane.head()) {
                lane.dropHead();
            }
        }
    }

    private boolean isDone(Fetched head) {
        Envelope event = head.envelope();
        if (event.kind() == Kind.SNAPSHOT_ROW) {
            throw head.blame(StreamFaults.straySnapshotRow(event));
        }
        if (event.transaction() == null) {
            throw head.blame(
                    StreamFaults.noTransactionMetadata(
                            event.isBinlog()
                                    ? ""
                                    : "; to make each event a transaction of its own, end the URL with ?transactions=per-event"));
        }
        requireSameSeries(head);
        if (event.isLone() && event.isCommittedBy(lastTruncated.getOrDefault(event.table(), 0L))) {
            return true;
        }
        if (openEnd != null && event.transaction().equals(openEnd.transaction())) {
            return event.tableOrder() <= takenOf(event.table());
        }
        boolean isPassed = event.isCommittedBy(lastCommit);
        if (isPassed && !event.isCommittedBy(lastCounted.getOrDefault(event.table(), firstCommit))) {
            throw head.blame(
                    StreamFaults.brokenTransaction(
                            event.transaction(),
                            "has no END that counts this event, and the views have gone on without it; start over and rebuild"));
        }
        return isPassed;
    }

    private void requireNoneLeft(Envelope end) {
        for (Lane lane : lanes.ofTables()) {
            Fetched head = lane.head();
            if (head != null && Objects.equals(head.envelope().transaction(), end.transaction())) {
                throw head.blame(
                        StreamFaults.brokenTransaction(end.transaction(), "has more events than its END counts"));
            }
        }
    }

    @Override
    public Optional<LockstepException> lack() {
        Envelope end = openEnd;
        if (end == null) {
            return Optional.empty();
        }
        if (isOvertaken()) {
            return Optional.of(
                    StreamFaults.brokenTransaction(end.transaction(), "has reached Kafka before an earlier TRUNCATE"));
        }
        return unfinishedTables.stream()
                .filter(table -> nextOf(table, end) == null)
                .findFirst()
                .map(table -> StreamFaults.brokenTransaction(
                        end.transaction(),
                        "lacks event " + (takenOf(table) + 1) + " of " + table
                                + ". The connector may be down, the table's topic may be renamed or compacted, or the"
                                + " event may lie further ahead than buffer-mb reaches"));
    }

    @Override
    public boolean isBetweenTransactions() {
        return openEnd == null && begun.isEmpty();
    }

    @Override
    public boolean hasReached(Goal goal) {
        Lane markers = lanes.ofTransactions();
        return openEnd == null && goal.isInSight() && (markers == null || goal.isPassedBy(markers));
    }

    @Override
    public long lastCommit() {
        return lastCommit;
    }

    @Override
    public Map<TopicPartition, Cursor> cursors() {
        return lanes.cursors();
    }
}
