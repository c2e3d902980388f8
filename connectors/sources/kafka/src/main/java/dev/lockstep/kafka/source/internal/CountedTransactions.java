package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.capture.RecordSink;
import dev.lockstep.debezium.json.internal.event.BinlogCommits;
import dev.lockstep.debezium.json.internal.event.RecordHeader;
import dev.lockstep.debezium.json.internal.event.RecordHeader.Kind;
import dev.lockstep.debezium.json.internal.event.StreamErrors;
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
final class CountedTransactions implements EventGrouping {
    private static final Comparator<RecordHeader> BINLOG_ORDER =
            Comparator.comparingLong(RecordHeader::binlogPlace).thenComparingLong(RecordHeader::lsn);

    private final PartitionBuffers buffers;
    private final RecordSink sink;

    /** Transactions with a BEGIN and no END so far. A restarted connector sends earlier ones in between. */
    private final Set<String> begun = new HashSet<>();

    private final Map<String, Long> taken = new HashMap<>();
    private final List<String> unfinishedTables = new ArrayList<>();

    private final Map<String, RecordHeader> lastTruncated = new HashMap<>();
    private final CommitHistory history;
    private final EarlierEnds earlierEnds;
    private @Nullable RecordHeader openEnd;
    private @Nullable RecordHeader lastEvent;

    CountedTransactions(PartitionBuffers buffers, RecordSink sink, CommitHistory history, EarlierEnds earlierEnds) {
        this.buffers = buffers;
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
        RecordHeader end = openEnd;
        if (end == null) {
            return takeAutocommit();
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

    private Optional<Commit> takeAutocommit() {
        PartitionBuffer buffer = earliestIfAutocommit();
        BufferedRecord statement = buffer == null ? null : buffer.head();
        PartitionBuffer markers = buffers.ofTransactions();
        boolean isDue = (markers != null && markers.head() != null) || begun.isEmpty();
        if (buffer == null || statement == null || !isDue || !buffers.areHeadsKnown()) {
            return Optional.empty();
        }
        statement.passTo(sink);
        buffer.dropHead();
        RecordHeader event = statement.header();
        history.take(event);
        if (!event.isDdl()) {
            lastTruncated.put(event.table(), event);
        }
        return Optional.of(new Commit(event.transaction(), event.time()));
    }

    /** The buffer with the earliest event, if that event is a statement that commits by itself. */
    private @Nullable PartitionBuffer earliestIfAutocommit() {
        PartitionBuffer earliest = null;
        RecordHeader first = null;
        for (PartitionBuffer buffer : buffers.ofTables()) {
            BufferedRecord head = buffer.head();
            if (head != null && (first == null || BINLOG_ORDER.compare(head.header(), first) < 0)) {
                earliest = buffer;
                first = head.header();
            }
        }
        return first != null && first.isAutocommit() ? earliest : null;
    }

    /**
     * Whether a statement must be applied before a transaction. Until one of the transaction's events gives its place in the
     * binlog, their numbers are compared.
     */
    private boolean hasAutocommitBefore(RecordHeader end) {
        PartitionBuffer buffer = end.isBinlog() ? earliestIfAutocommit() : null;
        if (buffer == null) {
            return false;
        }
        RecordHeader statement = Objects.requireNonNull(buffer.head()).header();
        // A snapshot's CREATE TABLE has no GTID to compare, and would hold up the statements behind it.
        if (statement.isDefinition() && !BinlogCommits.areOfOneSeries(statement.lsn(), end.lsn())) {
            return true;
        }
        RecordHeader event = anyEventOf(end);
        return event == null ? statement.isCommittedBy(end.lsn()) : BINLOG_ORDER.compare(statement, event) < 0;
    }

    private @Nullable RecordHeader anyEventOf(RecordHeader end) {
        if (openEnd != null && lastEvent != null) {
            return lastEvent;
        }
        for (String table : end.tableCounts().keySet()) {
            BufferedRecord first = find(end, table, 1);
            if (first != null) {
                return first.header();
            }
        }
        return null;
    }

    @Override
    public boolean isOvertaken() {
        return openEnd != null && hasAutocommitBefore(openEnd);
    }

    /** Refuses a transaction of another server or domain, whose number cannot be compared with the last commit's. */
    private void requireSameSeries(BufferedRecord record) {
        RecordHeader header = record.header();
        long lastCommit = history.lastCommit();
        if (header.isBinlog() && lastCommit != 0 && !BinlogCommits.areOfOneSeries(header.lsn(), lastCommit)) {
            throw record.withPlace(
                    ErrorCode.CONNECTOR_SETUP.error(
                            "transaction " + header.transaction()
                                    + " is from another server or domain than the last one, so their order is unknown; start over and rebuild"));
        }
    }

    private void openNext() {
        PartitionBuffer markers = buffers.ofTransactions();
        // A partition that has not been fetched yet may hold an earlier transaction whose BEGIN and END are lost.
        if (markers == null || markers.head() == null || !buffers.areHeadsKnown()) {
            return;
        }
        for (BufferedRecord marker = markers.head(); marker != null && openEnd == null; marker = markers.head()) {
            RecordHeader header = marker.header();
            String transaction = String.valueOf(header.transaction());
            if (header.kind() == Kind.BEGIN) {
                begun.add(transaction);
            } else if (header.kind() == Kind.END) {
                begun.remove(transaction);
                requireSameSeries(marker);
                if (history.isNew(header)) {
                    if (hasAutocommitBefore(header)) {
                        return;
                    }
                    open(marker);
                } else if (header.tableCounts().keySet().stream().anyMatch(this::isRead) && lacksEarlierEnd(header)) {
                    throw marker.withPlace(
                            StreamErrors.brokenTransaction(
                                    transaction,
                                    "has reached Kafka after a later one, or the source's log has started anew; start over and rebuild"));
                }
            }
            markers.dropHead();
        }
    }

    private void open(BufferedRecord end) {
        if (!begun.isEmpty()) {
            throw end.withPlace(lacksEnd(begun.iterator().next()));
        }
        requireNoneBefore(end.header());

        openEnd = end.header();
        lastEvent = null;
        taken.clear();
        end.header().tableCounts().keySet().stream().filter(this::isRead).forEach(unfinishedTables::add);
    }

    private void requireNoneBefore(RecordHeader end) {
        boolean hasGtid = CommitHistory.hasGtid(end);
        RecordHeader event = hasGtid ? anyEventOf(end) : null;
        for (PartitionBuffer buffer : buffers.ofTables()) {
            BufferedRecord head = buffer.head();
            if (head != null
                    && (hasGtid
                            ? event != null && head.header().binlogPlace() < event.binlogPlace()
                            : head.header().isCommittedBy(end.lsn()))
                    && !Objects.equals(head.header().transaction(), end.transaction())) {
                throw head.withPlace(lacksEnd(head.header().transaction()));
            }
        }
    }

    private static LockstepException lacksEnd(@Nullable String transaction) {
        return StreamErrors.brokenTransaction(transaction, "has no END, but a later one has");
    }

    private boolean isRead(String counted) {
        return buffers.tables().stream()
                .anyMatch(table -> table.schema() == null
                        ? counted.endsWith('.' + table.name())
                        : counted.equals(table.schema() + '.' + table.name()));
    }

    private boolean takeEvents(RecordHeader end) {
        while (!unfinishedTables.isEmpty()) {
            BufferedRecord next = nextEvent(end);
            if (next == null) {
                return false;
            }
            RecordHeader event = next.header();
            RecordHeader truncation = lastTruncated.remove(event.table());
            if (truncation != null
                    && BINLOG_ORDER.compare(event, truncation) < 0
                    && event.sourceMicros() <= truncation.sourceMicros()) {
                throw next.withPlace(StreamErrors.brokenTransaction(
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
    private @Nullable BufferedRecord nextEvent(RecordHeader end) {
        BufferedRecord earliest = null;
        for (String table : unfinishedTables) {
            BufferedRecord next = nextOf(table, end);
            if (next == null) {
                return null;
            }
            if (earliest == null
                    || next.header().totalOrder() < earliest.header().totalOrder()) {
                earliest = next;
            }
        }
        return earliest;
    }

    private @Nullable BufferedRecord nextOf(String table, RecordHeader end) {
        return find(end, table, takenOf(table) + 1);
    }

    private @Nullable BufferedRecord find(RecordHeader end, String table, long tableOrder) {
        for (PartitionBuffer buffer : buffers.ofTables()) {
            BufferedRecord event = buffer.find(end.transaction(), table, tableOrder);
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
        for (PartitionBuffer buffer : buffers.ofTables()) {
            for (BufferedRecord head = buffer.head(); head != null && isDone(head); head = buffer.head()) {
                buffer.dropHead();
            }
        }
    }

    private boolean isDone(BufferedRecord head) {
        RecordHeader event = head.header();
        if (event.kind() == Kind.SNAPSHOT_ROW) {
            throw head.withPlace(StreamErrors.straySnapshotRow(event));
        }
        if (event.isDefinition()) {
            return history.goesOnFromEarlierRelease();
        }
        if (event.transaction() == null) {
            throw head.withPlace(
                    StreamErrors.noTransactionMetadata(
                            event.isBinlog()
                                    ? ""
                                    : "; to make each event a transaction of its own, end the URL with ?transactions=per-event"));
        }
        requireSameSeries(head);
        // A TRUNCATE can come both as an event and as a schema change.
        RecordHeader truncation = event.isAutocommit() && !event.isDdl() ? lastTruncated.get(event.table()) : null;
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
        throw head.withPlace(StreamErrors.brokenTransaction(
                event.transaction(),
                "has no END that counts this event, and the views have gone on without it"
                        + (history.isLater(event) ? ", or the source's log has started anew" : "")
                        + "; start over and rebuild"));
    }

    /**
     * Whether the transaction topic proves that a record is no repeat. GTIDs and statements need no such look, since the
     * history has them.
     */
    private boolean lacksEarlierEnd(RecordHeader record) {
        PartitionBuffer markers = buffers.ofTransactions();
        return !CommitHistory.hasGtid(record)
                && !record.isAutocommit()
                && (markers == null || earlierEnds.lacksEndOf(record, markers));
    }

    private void requireNoneLeft(RecordHeader end) {
        for (PartitionBuffer buffer : buffers.ofTables()) {
            BufferedRecord head = buffer.head();
            if (head != null && Objects.equals(head.header().transaction(), end.transaction())) {
                throw head.withPlace(
                        StreamErrors.brokenTransaction(end.transaction(), "has more events than its END counts"));
            }
        }
    }

    @Override
    public Optional<LockstepException> missingEvent() {
        RecordHeader end = openEnd;
        if (end == null) {
            return Optional.empty();
        }
        if (isOvertaken()) {
            return Optional.of(
                    StreamErrors.brokenTransaction(end.transaction(), "has reached Kafka before an earlier TRUNCATE"));
        }
        return unfinishedTables.stream()
                .filter(table -> nextOf(table, end) == null)
                .findFirst()
                .map(table -> StreamErrors.brokenTransaction(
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
    public boolean hasReached(EndOffsets endOffsets) {
        PartitionBuffer markers = buffers.ofTransactions();
        return openEnd == null && endOffsets.areHeadsKnown() && (markers == null || endOffsets.isPassedBy(markers));
    }

    @Override
    public CommitHistory history() {
        return history;
    }

    @Override
    public Map<TopicPartition, PartitionCursor> cursors() {
        return buffers.cursors();
    }
}
