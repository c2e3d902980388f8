package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.BatchingWriter;
import dev.lockstep.debezium.json.internal.ConnectorSettings;
import dev.lockstep.debezium.json.internal.RecordBackfill;
import dev.lockstep.debezium.json.internal.RecordCapture;
import dev.lockstep.debezium.json.internal.RecordSink;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.kafka.source.internal.Grouping.Commit;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.SourceTable;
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
final class Follower {
    private final TopicsUrl url;
    private final Cluster cluster;
    private final ConnectorSettings settings;
    private final RecordMarks marks = new RecordMarks();
    private final SourceContext context;
    private final BatchingWriter out;
    private final UnaryOperator<RecordSink> relay;
    private final boolean untilIdle;
    private final Notices notices;

    Follower(
            TopicsUrl url,
            Cluster cluster,
            ConnectorSettings settings,
            SourceContext context,
            @Nullable UnaryOperator<RecordSink> relay,
            boolean untilIdle,
            Notices notices) {
        this.settings = settings;
        this.url = url;
        this.cluster = cluster;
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
            for (SourceTable table : out.wanted()) {
                backfillOrRefuse(table);
            }
        } while (out.during(this::follow));
    }

    private boolean takeFirstSnapshot() {
        settings.requireTruncates();
        TopicsPosition start = TopicsPosition.beginning(url.isPerEvent());
        RecordCapture capture = new RecordCapture(out, start.memo(), settings, notices);
        capture.beginSnapshot();
        try (Lanes lanes = new Lanes(url, cluster, settings, capture.tables(), start)) {
            if (lanes.discover().isEmpty() && untilIdle) {
                throw ErrorCode.CONNECTOR_SETUP.error("no topic matches the pattern");
            }
            LeadingSnapshot snapshot = new LeadingSnapshot(cluster, lanes, relay.apply(capture));
            while (!snapshot.takeWhole(url.settle())) {
                notices.accept("The topics hold no snapshot row marked last and no change yet, so the snapshot waits.");
                if (untilIdle) {
                    return false;
                }
            }
            noteEmptyTables(lanes);
            capture.define(snapshot.definitions());
            capture.commitSnapshot(
                    snapshot.time(),
                    new TopicsPosition(url.isPerEvent(), 0, capture.memo(), lanes.cursors(), lanes.topicIds(), "")
                            .text());
            return true;
        }
    }

    private void noteEmptyTables(Lanes lanes) {
        Set<String> topics =
                lanes.ofTables().stream().map(lane -> lane.partition().topic()).collect(Collectors.toSet());

        for (RelationName table : lanes.tables()) {
            if (topics.stream()
                    .allMatch(topic -> Layout.prefixOf(topic, List.of(table)).isEmpty())) {
                notices.accept("Table " + table + " has no topic yet, so it starts empty.");
            }
        }
    }

    private void backfillOrRefuse(SourceTable table) {
        TopicsPosition position = position();
        try {
            backfill(table, position);
        } catch (LockstepException e) {
            if (!Fetched.isOfRecords(e) && e.code() != ErrorCode.OFFSET_LOST) {
                throw e;
            }
            out.writer().discard();
            out.reporter().cannotSnapshot(table, e);
        }
    }

    /** Reads a table's topic from its start, beside the transaction topic, up to the store's last commit. */
    private void backfill(SourceTable table, TopicsPosition position) {
        TopicsPosition start = TopicsPosition.beginning(url.isPerEvent());
        try (Lanes lanes = new Lanes(url, cluster, settings, List.of(table), start)) {
            lanes.discover();
            lanes.requireIds(position);
            noteEmptyTables(lanes);
            RecordBackfill sink = new RecordBackfill(context, table, position.memo(), settings);
            LeadingSnapshot snapshot = new LeadingSnapshot(cluster, lanes, sink);
            snapshot.takePresentRows();
            sink.define(snapshot.definitions());
            Grouping grouping = grouping(lanes, sink, start);
            Instant time = replay(lanes, grouping, position.commit()).orElseGet(snapshot::time);
            Map<TopicPartition, Cursor> cursors = new HashMap<>(grouping.cursors());
            // The transaction topic keeps the offset that the store's position has.
            cursors.keySet()
                    .retainAll(lanes.ofTables().stream().map(Lane::partition).toList());
            // The schema change topic goes on from the earlier place, since a statement does no harm twice.
            position.cursors()
                    .forEach((partition, cursor) -> cursors.merge(
                            partition,
                            cursor,
                            (own, others) ->
                                    lanes.holdsStatements(partition) && others.offset() < own.offset() ? others : own));
            Map<String, String> ids = new HashMap<>(position.topicIds());
            ids.putAll(lanes.topicIds());
            CommitHistory history = position.commitHistory();
            history.addAll(grouping.history());
            String after = new TopicsPosition(
                            url.isPerEvent(), position.commit(), sink.memo(), cursors, ids, history.text())
                    .text();
            sink.commitSnapshot(time, after);
        }
    }

    /** Gives the time of the last transaction, if there was one. */
    private Optional<Instant> replay(Lanes lanes, Grouping grouping, long lastCommit) {
        Goal goal = lanes.ends();
        Stall stall = new Stall();
        Optional<Instant> time = Optional.empty();
        while (url.isPerEvent()
                ? !grouping.hasReached(goal)
                : grouping.history().lastCommit() != lastCommit) {
            Optional<Commit> commit = grouping.advance();
            if (commit.isPresent()) {
                time = commit.map(Commit::time);
            } else if (!url.isPerEvent() && grouping.hasReached(goal)) {
                break;
            } else {
                lanes.requireSound();
                lanes.fetch(Stall.POLL);
                stall.overdue(grouping).ifPresent(Follower::raise);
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
        RecordCapture capture = new RecordCapture(out, start.memo(), settings, notices);
        List<SourceTable> tables = capture.tables();
        try (Lanes lanes = new Lanes(url, cluster, settings, tables, start)) {
            lanes.discover();
            lanes.requireThoseOfPosition();
            Grouping grouping = grouping(lanes, relay.apply(capture), start);
            Goal goal = lanes.ends();
            Stall stall = new Stall();
            while (out.wanted().isEmpty() && context.store().followed().size() == tables.size()) {
                if (!lanes.fetch(Duration.ZERO)) {
                    out.writer().flush();
                    lanes.fetch(Stall.POLL);
                }
                commitWholeTransactions(lanes, grouping, capture);
                if (grouping.isOvertaken()) {
                    return true;
                }
                if (untilIdle && grouping.hasReached(goal) && out.wanted().isEmpty()) {
                    return false;
                }
                // An unreadable record stops the run only after the transactions before it are committed.
                if (lanes.showTheirHeads()) {
                    lanes.requireSound();
                }
                stall.overdue(grouping).ifPresent(untilIdle ? Follower::raise : this::explainWait);
            }
            return true;
        }
    }

    private void commitWholeTransactions(Lanes lanes, Grouping grouping, RecordSink capture) {
        for (Optional<Commit> next = grouping.advance(); next.isPresent(); next = grouping.advance()) {
            out.commit(next.get().transaction(), next.get().time(), positionOf(lanes, grouping, capture));
            cluster.requireRunning();
        }
        // The position also moves past tombstones and repeats. Otherwise retention could remove its offset, which would
        // look
        // like lost records.
        if (grouping.isBetweenTransactions()) {
            String position = positionOf(lanes, grouping, capture);
            if (!out.store().position().equals(Optional.of(position))) {
                out.commit(null, null, position);
            }
        }
    }

    private String positionOf(Lanes lanes, Grouping grouping, RecordSink sink) {
        CommitHistory history = grouping.history();
        return new TopicsPosition(
                        url.isPerEvent(),
                        history.lastCommit(),
                        sink.memo(),
                        grouping.cursors(),
                        lanes.topicIds(),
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

    private Grouping grouping(Lanes lanes, RecordSink sink, TopicsPosition start) {
        return url.isPerEvent()
                ? new SingleEvents(lanes, sink, start)
                : new CountedTransactions(lanes, sink, start.commitHistory(), new EarlierEnds(cluster));
    }

    private void explainWait(LockstepException lack) {
        notices.warn("The source waits, because " + lack.plainMessage() + ".");
    }

    private static void raise(LockstepException error) {
        throw error;
    }
}
