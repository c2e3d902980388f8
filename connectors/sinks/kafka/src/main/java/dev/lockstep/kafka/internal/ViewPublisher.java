package dev.lockstep.kafka.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Consolidator;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.kafka.consumer.internal.read.ChangeTopic;
import dev.lockstep.kafka.consumer.internal.read.ManifestTopic;
import dev.lockstep.kafka.consumer.internal.read.TopicReader;
import dev.lockstep.kafka.consumer.internal.wire.ChangeTopicLayout;
import dev.lockstep.kafka.consumer.internal.wire.ManifestJson;
import dev.lockstep.kafka.consumer.internal.wire.RecordFormat;
import dev.lockstep.kafka.consumer.internal.wire.TopicManifest;
import dev.lockstep.kafka.consumer.internal.wire.TopicManifest.State;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Writes one view's changes and manifests.
 *
 * <p>The rule: the committed records between one manifest's offsets and the next one's add up to that revision's delta.
 * Usually they share its Kafka transaction. A revision that outlasts a transaction is committed in parts, with its manifest
 * in the last. If the publisher dies in between, the next one reads the parts back and sends only the difference, so even a
 * consumer that ignores manifests gets no change twice.
 *
 * <p>New columns to which the records do not carry over are the exception. Every old row is then deleted under its old key,
 * and every new row is sent, so that compaction leaves nothing stale. A reader takes the difference.
 */
final class ViewPublisher {
    /** The part of its timeout after which a transaction is committed before the next revision. */
    private static final double COMMIT_BETWEEN_REVISIONS = 0.25;

    /** The part after which it is committed even within a revision. */
    private static final double COMMIT_WITHIN_REVISION = 0.5;

    private final String view;
    private final KafkaSinkConnector destination;
    private final String changeTopic;
    private final String manifestTopic;
    private final TopicAdmin topics;
    private final TransactionalProducer transactions;
    private final Runnable commit;

    /** Manifests name offsets, so they wait here until the brokers have answered for their records. */
    private final Queue<Unsent> unsent = new ArrayDeque<>();

    private Map<Integer, Future<RecordMetadata>> lastRecords = new HashMap<>();
    private TopicManifest head;

    /** Absent until this connection has read what lies after the last manifest. */
    private @Nullable ChangeRecords records;

    /** The offsets after the parts that an earlier publisher has left, which the next manifest must cover. */
    private List<Long> inherited = List.of();

    private record Unsent(StoredManifest revision, Map<Integer, Future<RecordMetadata>> lastRecords) {}

    ViewPublisher(
            String view,
            UUID store,
            KafkaSinkConnector destination,
            TopicAdmin topics,
            TransactionalProducer transactions,
            Runnable commit) {
        this.view = view;
        this.destination = destination;
        this.changeTopic = destination.address().changeTopic(view);
        this.manifestTopic = destination.address().manifestTopic(view);
        this.topics = topics;
        this.transactions = transactions;
        this.commit = commit;
        topics.awaitDecided(manifestTopic);
        topics.awaitDecided(changeTopic);
        Optional<ManifestTopic.Entry> last = topics.lastManifest(manifestTopic, store);
        this.head = last.map(ManifestTopic.Entry::manifest).orElseGet(() -> TopicManifest.absent(store));
        if (head.layout() != null) {
            requireUsable(head.layout());
            topics.ensureCompacted(changeTopic, false);
        }
        if (last.isPresent()) {
            topics.ensureCompacted(manifestTopic, false);
        }
    }

    private void requireUsable(ChangeTopicLayout layout) {
        RecordFormat wanted = destination.options().encoding();
        if (layout.encoding() != wanted) {
            throw refusal("the topic is written as " + layout.encoding().label() + ", and the URL asks for "
                    + wanted.label());
        }
        List<Long> known = head.end();
        List<Long> ends = topics.partitions(changeTopic) < known.size()
                ? List.of()
                : topics.reader(changeTopic).ends(known.size());
        if (ends.isEmpty() || !furthest(ends, known).equals(ends)) {
            throw cutShort();
        }
        // Aborted records can take a topic that was made anew past the known offsets.
        StoredManifest revision = head.revision();
        if (revision != null
                && revision.totals().rows() > 0
                && !new ChangeTopic(view, topics.reader(changeTopic)).hasRecords(ends)) {
            throw cutShort();
        }
    }

    Optional<Position> position() {
        return head.position();
    }

    void append(VerifiedDelta delta) {
        commitIfUsed(COMMIT_BETWEEN_REVISIONS);
        // With a revision unsent, an announcement is still the head but has been fulfilled.
        if (head.isAnnouncement() && unsent.isEmpty()) {
            throw abandonAnnouncement();
        }
        sendRevision(delta.buffer().read(), delta.manifest().stored(), false);
    }

    /**
     * Announces the new columns in a manifest, and then sends their revision. A publisher that finds the announcement knows
     * in which columns to read the parts after it.
     */
    void alter(VerifiedDelta delta, Supplier<RelationalRevision> whole) {
        ColumnChange change = delta.columnChange().orElseThrow();
        StoredManifest revision = delta.manifest().stored();
        commitIfUsed(COMMIT_BETWEEN_REVISIONS);
        flushManifests();
        ChangeTopicLayout layout = requireNonNull(head.layout());
        boolean recordsOutlast =
                layout.withColumns(change.from(), layout.base()).recordsOutlast(change);
        if (head.isAnnouncement() && !layout.schema().equals(change.to())) {
            throw abandonAnnouncement();
        }
        if (recordsOutlast) {
            announce(change.to(), layout.base(), head.end());
            sendRevision(ChangeTopic.carryingBefores(delta.buffer().read(), change), revision, false);
            return;
        }
        showCommitted();
        try (VerifiedRevision complete = (VerifiedRevision) whole.get()) {
            if (!head.isAnnouncement()) {
                List<Long> base = deleteRows(layout, change.to(), head.end().size(), revision);
                announce(change.to(), base, base);
                // The deletions have covered whatever an earlier publisher has left.
                records = recordsOf(requireNonNull(head.layout()));
            }
            sendRevision(complete.buffer().read(), revision, true);
        }
    }

    private void announce(Schema schema, List<Long> base, List<Long> from) {
        if (!head.isAnnouncement()) {
            ChangeTopicLayout layout = requireNonNull(head.layout()).withColumns(schema, base);
            sendManifest(head.announcing(layout, from));
            records = records == null ? null : recordsOf(layout);
        }
    }

    /** Gives up the position, as only a restored store does not send the announced revision. The view is then sent whole. */
    private LockstepException abandonAnnouncement() {
        sendManifest(head.loading(requireNonNull(head.layout())));
        commit.run();
        return ErrorCode.SINK_UNAVAILABLE
                .error("the topic " + changeTopic + " has begun a revision that the view does not have")
                .with(Fact.VIEW, view);
    }

    private void sendRevision(Changes changes, StoredManifest revision, boolean isComplete) {
        if (records == null) {
            records = recordsOf(requireNonNull(head.layout()));
            sendRemainder(changes, records, revision, isComplete);
        } else {
            send(changes, records, revision, isComplete);
        }
        finish(revision);
    }

    private void sendRemainder(Changes changes, ChangeRecords encoder, StoredManifest revision, boolean isComplete) {
        ChangeTopicLayout layout = requireNonNull(head.layout());
        TopicReader reader = topics.reader(changeTopic);
        inherited = reader.ends(head.end().size());
        try (Consolidator remainder = ChangeTopic.consolidator(layout.schema())) {
            new ChangeTopic(view, reader).forEach(layout, head.end(), inherited, sent -> remainder.add(undone(sent)));
            for (Change change = changes.next(); change != null; change = changes.next()) {
                remainder.add(change);
            }
            send(remainder.delta(), encoder, revision, isComplete);
        }
    }

    /** Rows are read back from the topic, which shows only what is committed. */
    private void showCommitted() {
        commit.run();
        topics.awaitDecided(changeTopic);
    }

    void replace(VerifiedRevision complete) {
        StoredManifest revision = complete.manifest().stored();
        ChangeTopicLayout old = head.layout();
        if (old == null) {
            commitIfUsed(COMMIT_BETWEEN_REVISIONS);
        } else {
            showCommitted();
        }
        topics.ensure(manifestTopic, 1);
        int partitions = topics.ensure(changeTopic, destination.options().partitions());
        Schema schema = complete.columns().schema();
        List<Long> base = old == null ? endsOfUnusedTopic(partitions) : deleteRows(old, schema, partitions, revision);
        topics.ensureCompacted(manifestTopic, true);
        topics.ensureCompacted(changeTopic, true);
        ChangeTopicLayout layout = new ChangeTopicLayout(destination.options().encoding(), schema, base);
        sendManifest(head.loading(layout));
        records = recordsOf(layout);
        send(complete.buffer().read(), records, revision, true);
        finish(revision);
    }

    private List<Long> endsOfUnusedTopic(int partitions) {
        TopicReader reader = topics.reader(changeTopic);
        List<Long> ends = reader.ends(partitions);
        if (new ChangeTopic(view, reader).hasRecords(ends)) {
            throw refusal("the topic holds records, and " + manifestTopic + " has no manifest of them");
        }
        return ends;
    }

    /**
     * Leaves a consumer that ignores manifests with no rows, and gives the offsets after that.
     *
     * @param next the columns of the rows that will follow
     */
    private List<Long> deleteRows(ChangeTopicLayout old, Schema next, int partitions, StoredManifest revision) {
        TopicReader reader = topics.reader(changeTopic);
        ChangeTopic topic = new ChangeTopic(view, reader);
        List<Long> end = reader.ends(partitions);
        try (ChangeBuffer rows = topic.rows(old, end)) {
            Changes insertions = rows.read();
            Changes deletions = () -> {
                Change row = insertions.next();
                // Where retention has taken an insertion, its deletion is left over and needs no undoing.
                while (row != null && row.after() == null) {
                    row = insertions.next();
                }
                return row == null ? null : new Change(row.after(), null, row.copies());
            };
            send(deletions, recordsOf(old), revision, true);
        }
        boolean gainsKey = !old.isUpserted() && old.withColumns(next, end).isUpserted();
        if (gainsKey && destination.options().tombstones()) {
            sendTombstones(partitions);
        }
        transactions.flush();
        return advanced(end, takeLastRecords());
    }

    /** Lets compaction drop the records of a view that had no key. A consumer that upserts would take each for a row. */
    private void sendTombstones(int partitions) {
        showCommitted();
        TopicReader reader = topics.reader(changeTopic);
        new ChangeTopic(view, reader).forEachKey(reader.ends(partitions), (partition, key) -> {
            commitIfUsed(COMMIT_WITHIN_REVISION);
            sendRecord(partition, key, null);
        });
    }

    private void sendRecord(int partition, byte[] key, byte @Nullable [] value) {
        lastRecords.put(partition, transactions.send(changeTopic, partition, key, value));
    }

    void fail(LockstepException cause) {
        flushManifests();
        LockstepException told = head.failure();
        if (told == null || !told.report().equals(cause.report())) {
            topics.ensure(manifestTopic, 1);
            topics.ensureCompacted(manifestTopic, true);
            sendManifest(head.failed(cause));
        }
    }

    void retire() {
        flushManifests();
        if (head.state() != State.RETIRED) {
            sendManifest(head.retired());
        }
    }

    private ChangeRecords recordsOf(ChangeTopicLayout layout) {
        ChangeRecords.Sender sender = this::sendRecord;
        return layout.encoding() == RecordFormat.ARROW
                ? new ArrowRecords(layout.schema(), TransactionalProducer.largestRecord(destination.clients()), sender)
                : new EnvelopeRecords(view, layout, destination.options().tombstones(), sender);
    }

    private void send(Changes changes, ChangeRecords encoder, StoredManifest revision, boolean isComplete) {
        for (Change change = changes.next(); change != null; change = changes.next()) {
            commitIfUsed(COMMIT_WITHIN_REVISION);
            encoder.add(change, revision, isComplete);
        }
        encoder.finish(revision);
    }

    private void commitIfUsed(double partOfTimeout) {
        if (transactions.hasUsed(partOfTimeout)) {
            commit.run();
        }
    }

    private void finish(StoredManifest revision) {
        unsent.add(new Unsent(revision, takeLastRecords()));
    }

    private Map<Integer, Future<RecordMetadata>> takeLastRecords() {
        Map<Integer, Future<RecordMetadata>> taken = lastRecords;
        lastRecords = new HashMap<>();
        return taken;
    }

    private void flushManifests() {
        transactions.flush();
        sendManifests();
    }

    /** Sends the manifests of the revisions whose records are all sent. */
    void sendManifests() {
        for (Unsent next = unsent.poll(); next != null; next = unsent.poll()) {
            sendManifest(head.running(next.revision(), advanced(furthest(head.end(), inherited), next.lastRecords())));
        }
    }

    private void sendManifest(TopicManifest manifest) {
        transactions.send(
                manifestTopic, 0, view.getBytes(UTF_8), ManifestJson.encode(view, manifest), this::noteManifestAt);
        head = manifest;
    }

    private void noteManifestAt(long offset) {
        destination.known().note(manifestTopic, offset + 1);
    }

    private List<Long> advanced(List<Long> offsets, Map<Integer, Future<RecordMetadata>> lastRecords) {
        List<Long> advanced = new ArrayList<>(offsets);
        lastRecords.forEach((partition, record) -> {
            long offset = KafkaSinkErrors.await(record).offset();
            if (offset < offsets.get(partition)) {
                // The brokers create a deleted topic again as soon as it is written to.
                throw cutShort();
            }
            advanced.set(partition, offset + 1);
        });
        return advanced;
    }

    private static List<Long> furthest(List<Long> offsets, List<Long> others) {
        return IntStream.range(0, offsets.size())
                .mapToObj(at -> at < others.size() ? Math.max(offsets.get(at), others.get(at)) : offsets.get(at))
                .toList();
    }

    private static Change undone(Change change) {
        return new Change(change.after(), change.before(), change.copies());
    }

    private LockstepException refusal(String message) {
        return ErrorCode.SINK_REFUSED.error(message).with(Fact.VIEW, view).with(Fact.TOPIC, changeTopic);
    }

    private LockstepException cutShort() {
        return refusal(
                "the topic has been deleted or cut short; delete it and " + manifestTopic + " to send the view whole");
    }
}
