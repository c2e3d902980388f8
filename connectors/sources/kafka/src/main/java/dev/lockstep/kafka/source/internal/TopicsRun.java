package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.capture.BatchingWriter;
import dev.lockstep.debezium.json.internal.capture.EventCapture;
import dev.lockstep.debezium.json.internal.capture.RecordBackfill;
import dev.lockstep.debezium.json.internal.capture.RecordSink;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.kafka.source.internal.EventGrouping.Commit;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceContext;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One run: the first snapshot, a snapshot of each table that is wanted later, and the transactions. When the store's
 * tables change, it drops the open transaction and starts again from the store's position.
 */
final class TopicsRun {
    private final TopicsUrl url;
    private final BrokerAccess brokers;
    private final ConnectorSettings settings;
    private final RecordMarks marks = new RecordMarks();
    private final SourceContext context;
    private final BatchingWriter out;
    private final UnaryOperator<RecordSink> relay;
    private final boolean untilIdle;
    private final Notices notices;

    TopicsRun(
            TopicsUrl url,
            BrokerAccess brokers,
            ConnectorSettings settings,
            SourceContext context,
            @Nullable UnaryOperator<RecordSink> relay,
            boolean untilIdle,
            Notices notices) {
        this.settings = settings;
        this.url = url;
        this.brokers = brokers;
        this.context = context;
        // A relay sees records at once, so the commits between them must not wait in a batch.
        this.out =
                relay == null ? BatchingWriter.pipelined(context, marks::addPlace) : BatchingWriter.immediate(context);
        this.relay = relay == null ? decoder -> marks.marking(decoder, out) : relay;
        this.untilIdle = untilIdle;
        this.notices = notices;
    }

    void run() {
        if (out.store().position().isEmpty() && !out.during(this::takeFirstSnapshot)) {
            return;
        }
        do {
            out.writer().discard();
            out.writer().flush();
            for (TypedTable table : out.wanted()) {
                backfillOrRefuse(table);
            }
        } while (out.during(this::follow));
    }

    private boolean takeFirstSnapshot() {
        settings.requireTruncates();
        TopicsPosition start = TopicsPosition.beginning(url.isPerEvent());
        EventCapture capture = new EventCapture(out, start.decoderState(), settings, notices);
        capture.beginSnapshot();
        try (PartitionBuffers buffers = new PartitionBuffers(url, brokers, settings, capture.tables(), start)) {
            if (buffers.discover().isEmpty() && untilIdle) {
                throw ErrorCode.CONNECTOR_SETUP.error("no topic matches the pattern");
            }
            LeadingSnapshot snapshot = new LeadingSnapshot(brokers, buffers, relay.apply(capture));
            while (!snapshot.takeWhole(url.settle())) {
                notices.accept("The topics hold no snapshot row marked last and no change yet, so the snapshot waits.");
                if (untilIdle) {
                    return false;
                }
            }
            noteEmptyTables(buffers);
            capture.define(snapshot.definitions());
            capture.commitSnapshot(
                    snapshot.time(),
                    new TopicsPosition(
                                    url.isPerEvent(),
                                    0,
                                    capture.decoderState(),
                                    buffers.cursors(),
                                    buffers.topicIds(),
                                    "")
                            .text());
            return true;
        }
    }

    private void noteEmptyTables(PartitionBuffers buffers) {
        Set<String> topics = buffers.ofTables().stream()
                .map(buffer -> buffer.partition().topic())
                .collect(Collectors.toSet());

        for (RelationName table : buffers.tables()) {
            if (topics.stream()
                    .allMatch(topic ->
                            ConnectorTopics.prefixOf(topic, List.of(table)).isEmpty())) {
                notices.accept("Table " + table + " has no topic yet, so it starts empty.");
            }
        }
    }

    private void backfillOrRefuse(TypedTable table) {
        TopicsPosition position = position();
        try {
            backfill(table, position);
        } catch (LockstepException e) {
            if (!BufferedRecord.isOfRecords(e) && e.code() != ErrorCode.OFFSET_LOST) {
                throw e;
            }
            out.writer().discard();
            out.reporter().cannotSnapshot(table, e);
        }
    }

    /** Reads a table's topic from its start, beside the transaction topic, up to the store's last commit. */
    private void backfill(TypedTable table, TopicsPosition position) {
        TopicsPosition start = TopicsPosition.beginning(url.isPerEvent());
        try (PartitionBuffers buffers = new PartitionBuffers(url, brokers, settings, List.of(table), start)) {
            buffers.discover();
            buffers.requireIds(position);
            noteEmptyTables(buffers);
            RecordBackfill sink = new RecordBackfill(context, table, position.decoderState(), settings);
            LeadingSnapshot snapshot = new LeadingSnapshot(brokers, buffers, sink);
            snapshot.takePresentRows();
            sink.define(snapshot.definitions());
            EventGrouping grouping = grouping(buffers, sink, start);
            Instant time = replay(buffers, grouping, position.commit()).orElseGet(snapshot::time);
            Map<TopicPartition, PartitionCursor> cursors = new HashMap<>(grouping.cursors());
            // The transaction topic keeps the offset that the store's position has.
            cursors.keySet()
                    .retainAll(buffers.ofTables().stream()
                            .map(PartitionBuffer::partition)
                            .toList());
            // The schema change topic goes on from the earlier place, since a statement does no harm twice.
            position.cursors()
                    .forEach((partition, cursor) -> cursors.merge(
                            partition,
                            cursor,
                            (own, others) -> buffers.holdsStatements(partition) && others.offset() < own.offset()
                                    ? others
                                    : own));
            Map<String, String> ids = new HashMap<>(position.topicIds());
            ids.putAll(buffers.topicIds());
            CommitHistory history = position.commitHistory();
            history.addAll(grouping.history());
            String after = new TopicsPosition(
                            url.isPerEvent(), position.commit(), sink.decoderState(), cursors, ids, history.text())
                    .text();
            sink.commitSnapshot(time, after);
        }
    }

    /** Gives the time of the last transaction, if there was one. */
    private Optional<Instant> replay(PartitionBuffers buffers, EventGrouping grouping, long lastCommit) {
        EndOffsets endOffsets = buffers.ends();
        MissingEventTimer timer = new MissingEventTimer();
        Optional<Instant> time = Optional.empty();
        while (url.isPerEvent()
                ? !grouping.hasReached(endOffsets)
                : grouping.history().lastCommit() != lastCommit) {
            Optional<Commit> commit = grouping.advance();
            if (commit.isPresent()) {
                time = commit.map(Commit::time);
            } else if (!url.isPerEvent() && grouping.hasReached(endOffsets)) {
                break;
            } else {
                buffers.requireReadable();
                buffers.fetch(MissingEventTimer.POLL);
                timer.overdue(grouping).ifPresent(TopicsRun::raise);
            }
        }
        if (grouping.history().lastCommit() != lastCommit) {
            throw ErrorCode.OFFSET_LOST.error("the transaction topic no longer holds the store's last transaction");
        }
        return time;
    }

    /** Tells whether it must start again, as when the store's tables have changed. */
    private boolean follow() {
        TopicsPosition start = position();
        EventCapture capture = new EventCapture(out, start.decoderState(), settings, notices);
        List<TypedTable> tables = capture.tables();
        try (PartitionBuffers buffers = new PartitionBuffers(url, brokers, settings, tables, start)) {
            buffers.discover();
            buffers.requireThoseOfPosition();
            EventGrouping grouping = grouping(buffers, relay.apply(capture), start);
            EndOffsets endOffsets = buffers.ends();
            MissingEventTimer timer = new MissingEventTimer();
            while (out.wanted().isEmpty() && context.store().followed().size() == tables.size()) {
                if (!buffers.fetch(Duration.ZERO)) {
                    out.writer().flush();
                    buffers.fetch(MissingEventTimer.POLL);
                }
                commitWholeTransactions(buffers, grouping, capture);
                if (grouping.isOvertaken()) {
                    return true;
                }
                if (untilIdle && grouping.hasReached(endOffsets) && out.wanted().isEmpty()) {
                    return false;
                }
                // An unreadable record stops the run only after the transactions before it are committed.
                if (buffers.areHeadsKnown()) {
                    buffers.requireReadable();
                }
                timer.overdue(grouping).ifPresent(untilIdle ? TopicsRun::raise : this::explainWait);
            }
            return true;
        }
    }

    private void commitWholeTransactions(PartitionBuffers buffers, EventGrouping grouping, RecordSink capture) {
        for (Optional<Commit> next = grouping.advance(); next.isPresent(); next = grouping.advance()) {
            out.commit(next.get().transaction(), next.get().time(), positionOf(buffers, grouping, capture));
            brokers.requireRunning();
        }
        // The position also moves past tombstones and repeats. Otherwise retention could remove its offset, which would
        // look
        // like lost records.
        if (grouping.isBetweenTransactions()) {
            String position = positionOf(buffers, grouping, capture);
            if (!out.store().position().equals(Optional.of(position))) {
                out.commit(null, null, position);
            }
        }
    }

    private String positionOf(PartitionBuffers buffers, EventGrouping grouping, RecordSink sink) {
        CommitHistory history = grouping.history();
        return new TopicsPosition(
                        url.isPerEvent(),
                        history.lastCommit(),
                        sink.decoderState(),
                        grouping.cursors(),
                        buffers.topicIds(),
                        history.text())
                .text();
    }

    private TopicsPosition position() {
        TopicsPosition position = TopicsPosition.parse(out.store().position().orElseThrow());
        if (position.isPerEvent() != url.isPerEvent() && position.isPastSnapshot()) {
            throw ErrorCode.SOURCE_MISMATCH.error("this store has read the topics with transactions="
                    + (position.isPerEvent() ? "per-event" : "metadata"));
        }
        return position;
    }

    private EventGrouping grouping(PartitionBuffers buffers, RecordSink sink, TopicsPosition start) {
        return url.isPerEvent()
                ? new SingleEvents(buffers, sink, start)
                : new CountedTransactions(buffers, sink, start.commitHistory(), new EarlierEnds(brokers));
    }

    private void explainWait(LockstepException missingEvent) {
        notices.warn("The source waits, because " + missingEvent.plainMessage() + ".");
    }

    private static void raise(LockstepException error) {
        throw error;
    }
}
