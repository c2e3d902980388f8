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
import java.util.Comparator;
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
 * Puts transactions together by the ENDs of the transaction topic, which are in commit order and count each table's events.
 *
 * <p>An event is identified by its transaction, its table and its number within both. So each table's next event can be looked
 * up in whichever partition has it, and a repeated event is never looked up. Of the tables' next events, the one with the
 * lowest total order goes first. Events are passed on as they are found, so a transaction may be larger than the buffers.
 *
 * <p>MySQL's TRUNCATE and other DDL commit by themselves, and have no END. Such a statement goes before the first transaction
 * that lies later in the binlog, or last if there is none.
 */
final class CountedTransactions implements Grouping {
    private static final Comparator<Envelope> BINLOG_ORDER =
            Comparator.comparingLong(Envelope::binlogPlace).thenComparingLong(Envelope::lsn);

    private final Lanes lanes;
    private final RecordSink sink;

    /** Transactions with a BEGIN and no END so far. A restarted connector sends earlier ones in between. */
    private final Set<String> begun = new HashSet<>();

    private final Map<String, Long> taken = new HashMap<>();
    private final List<String> unfinishedTables = new ArrayList<>();

    private final Map<String, Envelope> lastTruncated = new HashMap<>();
    private final CommitHistory history;
    private final EarlierEnds earlierEnds;
    private @Nullable Envelope openEnd;
    private @Nullable Envelope lastEvent;

    CountedTransactions(Lanes lanes, RecordSink sink, CommitHistory history, EarlierEnds earlierEnds) {
        this.lanes = lanes;
        this.earlierEnds = earlierEnds;
        this.sink = sink;
        this.history = history;
    }

    @Override
    public Optional<Commit> advance() {
        dropWhatIsDone();
        if (openEnd == null) {
            openNext();
        }
        Envelope end = openEnd;
        if (end == null) {
            return takeLone();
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
        earlierEnds.forget();
        history.commit(end, lastEvent == null ? 0 : lastEvent.binlogPlace());
        return Optional.of(new Commit(
                end.transaction(), Objects.requireNonNullElse(lastEvent, end).time()));
    }

    private Optional<Commit> takeLone() {
        Lane lane = earliestIfLone();
        Fetched lone = lane == null ? null : lane.head();
        Lane markers = lanes.ofTransactions();
        boolean isDue = (markers != null && markers.head() != null) || begun.isEmpty();
        if (lane == null || lone == null || !isDue || !lanes.showTheirHeads()) {
            return Optional.empty();
        }
        lone.passTo(sink);
        lane.dropHead();
        Envelope event = lone.envelope();
        history.take(event);
        if (!event.isDdl()) {
            lastTruncated.put(event.table(), event);
        }
        return Optional.of(new Commit(event.transaction(), event.time()));
    }

    /** The buffer with the earliest event, if that event is a statement that commits by itself. */
    private @Nullable Lane earliestIfLone() {
        Lane earliest = null;
        Envelope first = null;
        for (Lane lane : lanes.ofTables()) {
            Fetched head = lane.head();
            if (head != null && (first == null || BINLOG_ORDER.compare(head.envelope(), first) < 0)) {
                earliest = lane;
                first = head.envelope();
            }
        }
        return first != null && first.isLone() ? earliest : null;
    }

    /**
     * Whether a statement must be applied before a transaction. Until one of the transaction's events gives its place in the
     * binlog, their numbers are compared.
     */
    private boolean hasLoneBefore(Envelope end) {
        Lane lane = end.isBinlog() ? earliestIfLone() : null;
        if (lane == null) {
            return false;
        }
        Envelope lone = Objects.requireNonNull(lane.head()).envelope();
        // A snapshot's CREATE TABLE has no GTID to compare, and would hold up the statements behind it.
        if (lone.isDefinition() && !BinlogCommits.areOfOneSeries(lone.lsn(), end.lsn())) {
            return true;
        }
        Envelope event = anyEventOf(end);
        return event == null ? lone.isCommittedBy(end.lsn()) : BINLOG_ORDER.compare(lone, event) < 0;
    }

    private @Nullable Envelope anyEventOf(Envelope end) {
        if (openEnd != null && lastEvent != null) {
            return lastEvent;
        }
        for (String table : end.tableCounts().keySet()) {
            Fetched first = find(end, table, 1);
            if (first != null) {
                return first.envelope();
            }
        }
        return null;
    }

    @Override
    public boolean isOvertaken() {
        return openEnd != null && hasLoneBefore(openEnd);
    }

    /** Refuses a transaction of another server or domain, whose number cannot be compared with the last commit's. */
    private void requireSameSeries(Fetched record) {
        Envelope envelope = record.envelope();
        long lastCommit = history.lastCommit();
        if (envelope.isBinlog() && lastCommit != 0 && !BinlogCommits.areOfOneSeries(envelope.lsn(), lastCommit)) {
            throw record.blame(
                    ErrorCode.CONNECTOR_SETUP.error(
                            "transaction " + envelope.transaction()
                                    + " is from another server or domain than the last one, so their order is unknown; start over and rebuild"));
        }
    }

    private void openNext() {
        Lane markers = lanes.ofTransactions();
        // A partition that has not been fetched yet may hold an earlier transaction whose BEGIN and END are lost.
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
                if (history.isNew(envelope)) {
                    if (hasLoneBefore(envelope)) {
                        return;
                    }
                    open(marker);
                } else if (envelope.tableCounts().keySet().stream().anyMatch(this::isRead)
                        && lacksEarlierEnd(envelope)) {
                    throw marker.blame(
                            StreamFaults.brokenTransaction(
                                    transaction,
                                    "has reached Kafka after a later one, or the source's log has started anew; start over and rebuild"));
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

        openEnd = end.envelope();
        lastEvent = null;
        taken.clear();
        end.envelope().tableCounts().keySet().stream().filter(this::isRead).forEach(unfinishedTables::add);
    }

    private void requireNoneBefore(Envelope end) {
        boolean hasGtid = CommitHistory.hasGtid(end);
        Envelope event = hasGtid ? anyEventOf(end) : null;
        for (Lane lane : lanes.ofTables()) {
            Fetched head = lane.head();
            if (head != null
                    && (hasGtid
                            ? event != null && head.envelope().binlogPlace() < event.binlogPlace()
                            : head.envelope().isCommittedBy(end.lsn()))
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
            Envelope event = next.envelope();
            Envelope truncation = lastTruncated.remove(event.table());
            if (truncation != null
                    && BINLOG_ORDER.compare(event, truncation) < 0
                    && event.sourceMicros() <= truncation.sourceMicros()) {
                throw next.blame(StreamFaults.brokenTransaction(
                        end.transaction(), "has reached Kafka after a later TRUNCATE; start over and rebuild"));
            }
            next.passTo(sink);
            history.take(event);
            lastEvent = event;
            taken.put(event.table(), event.tableOrder());
            if (event.tableOrder() >= end.tableCounts().getOrDefault(event.table(), 0L)) {
                unfinishedTables.remove(event.table());
            }
        }
        return true;
    }

    /**
     * The transaction's next event. It is null until every unfinished table has its next event buffered, since any of those
     * may be the earliest.
     */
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
        return find(end, table, takenOf(table) + 1);
    }

    private @Nullable Fetched find(Envelope end, String table, long tableOrder) {
        for (Lane lane : lanes.ofTables()) {
            Fetched event = lane.find(end.transaction(), table, tableOrder);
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
        if (event.isDefinition()) {
            return history.goesOnFromEarlierRelease();
        }
        if (event.transaction() == null) {
            throw head.blame(
                    StreamFaults.noTransactionMetadata(
                            event.isBinlog()
                                    ? ""
                                    : "; to make each event a transaction of its own, end the URL with ?transactions=per-event"));
        }
        requireSameSeries(head);
        // A TRUNCATE can come both as an event and as a schema change.
        Envelope truncation = event.isLone() && !event.isDdl() ? lastTruncated.get(event.table()) : null;
        if (truncation != null && (event.lsn() == truncation.lsn() || BINLOG_ORDER.compare(event, truncation) < 0)) {
            return true;
        }
        if (openEnd != null && event.transaction().equals(openEnd.transaction())) {
            return event.tableOrder() <= takenOf(event.table());
        }
        if (!history.hasPassed(event)) {
            return false;
        }
        if (history.mayBeTaken(event) && !lacksEarlierEnd(event)) {
            return true;
        }
        // Late DDL can still stop the views that it concerns.
        if (event.isDdl()) {
            return false;
        }
        throw head.blame(StreamFaults.brokenTransaction(
                event.transaction(),
                "has no END that counts this event, and the views have gone on without it"
                        + (history.isLater(event) ? ", or the source's log has started anew" : "")
                        + "; start over and rebuild"));
    }

    /**
     * Whether the transaction topic proves that a record is no repeat. GTIDs and statements need no such look, since the
     * history has them.
     */
    private boolean lacksEarlierEnd(Envelope record) {
        Lane markers = lanes.ofTransactions();
        return !CommitHistory.hasGtid(record)
                && !record.isLone()
                && (markers == null || earlierEnds.lack(record, markers));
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
    public CommitHistory history() {
        return history;
    }

    @Override
    public Map<TopicPartition, Cursor> cursors() {
        return lanes.cursors();
    }
}
