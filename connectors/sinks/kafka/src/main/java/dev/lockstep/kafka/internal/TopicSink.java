package dev.lockstep.kafka.internal;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.kafka.consumer.internal.read.ManifestTopic;
import dev.lockstep.kafka.consumer.internal.wire.TopicAddress;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;

/** One connection to a destination: a publisher for each view, all in the same Kafka transactions. */
final class TopicSink implements Sink {
    private final KafkaSinkConnector destination;
    private final UUID store;
    private final TopicAdmin topics;
    private final TransactionalProducer transactions;
    private final Map<String, ViewPublisher> views = new LinkedHashMap<>();

    private TopicSink(KafkaSinkConnector destination, UUID store, Consumer<String> notices) {
        this.destination = destination;
        this.store = store;
        this.topics = new TopicAdmin(destination, notices);
        try {
            this.transactions = new TransactionalProducer(destination);
        } catch (RuntimeException e) {
            topics.close();
            throw e;
        }
    }

    static TopicSink open(KafkaSinkConnector destination, SinkContext context) {
        TopicSink sink;
        try {
            sink = new TopicSink(destination, context.storeId(), context.notices());
        } catch (KafkaException e) {
            throw KafkaSinkErrors.catalogued(e, false);
        }
        try {
            context.onAbort(sink::abort);
            sink.run(sink::takeOver);
            return sink;
        } catch (RuntimeException e) {
            sink.close();
            throw e;
        }
    }

    /** Fences earlier publishers. It first refuses another store or a stale publisher, which must not fence the rightful one. */
    private void takeOver() {
        KnownManifests known = destination.known();
        List<String> manifestTopics = topics.names().stream()
                .filter(destination.address()::isManifestTopic)
                .sorted()
                .toList();
        String used = null;
        for (String topic : manifestTopics) {
            ManifestTopic.Entry last = topics.lastManifest(topic, store).orElse(null);
            if (last != null && known.isFromLaterPublisher(topic, last.offset())) {
                throw ErrorCode.SINK_FENCED.error(
                        "another publisher has connected to these topics while this one was away");
            } else if (last != null && !known.hasTakenOver()) {
                used = topic;
                break;
            }
        }
        transactions.fence();
        if (!known.hasTakenOver()) {
            if (used != null) {
                repeatLastManifest(used);
            }
            topics.writtenEnds(manifestTopics).forEach(known::note);
            known.noteTakeover();
        }
    }

    /** Writes the last manifest again, so that an earlier publisher finds it has a successor even if no view changes. Readers skip it. */
    private void repeatLastManifest(String topic) {
        topics.awaitDecided(topic);
        topics.lastManifest(topic, store).ifPresent(last -> {
            transactions.send(
                    topic,
                    0,
                    last.stored().key(),
                    last.stored().value(),
                    offset -> destination.known().note(topic, offset + 1));
            transactions.commit();
        });
    }

    private ViewPublisher publisher(String view) {
        return views.computeIfAbsent(
                view, name -> new ViewPublisher(name, store, destination, topics, transactions, this::commitAll));
    }

    @Override
    public Optional<Position> position(String view) {
        return call(() -> publisher(view).position());
    }

    @Override
    public void replace(RelationalRevision revision) {
        run(() -> publisher(revision.manifest().view()).replace((VerifiedRevision) revision));
    }

    @Override
    public void append(Next.Delta delta) {
        run(() -> publisher(delta.manifest().view()).append((VerifiedDelta) delta));
    }

    @Override
    public void alter(Next.Delta delta, Supplier<RelationalRevision> whole) {
        run(() -> publisher(delta.manifest().view()).alter((VerifiedDelta) delta, whole));
    }

    @Override
    public void fail(String view, LockstepException cause) {
        run(() -> publisher(view).fail(cause));
    }

    @Override
    public void retire(String view) {
        run(() -> publisher(view).retire());
    }

    @Override
    public void commit() {
        run(this::commitAll);
    }

    @Override
    public void ping() {
        run(topics::ping);
    }

    private void commitAll() {
        transactions.flush();
        views.values().forEach(ViewPublisher::sendManifests);
        transactions.commit();
    }

    private void run(Runnable action) {
        call(() -> {
            action.run();
            return true;
        });
    }

    private <T> T call(Supplier<T> action) {
        try {
            return action.get();
        } catch (KafkaException | IllegalStateException e) {
            // The second comes from a producer that is aborted, or whose commit has timed out.
            throw oversize().orElseGet(() -> KafkaSinkErrors.catalogued(e, transactions.hasUsed(1)));
        } catch (LockstepException e) {
            throw e.code() == ErrorCode.DELTA_TOPIC_REFUSED
                    ? ErrorCode.SINK_REFUSED
                            .error(e.plainMessage(), e)
                            .with(Fact.TOPIC, e.facts().get(Fact.TOPIC))
                    : e;
        }
    }

    /** The error for a record that was too large. The view is found by its topic, since the answer can come during any call. */
    private Optional<LockstepException> oversize() {
        TopicAddress address = destination.address();
        return transactions
                .oversizedTopic()
                .flatMap(topic -> views.keySet().stream()
                        .filter(view ->
                                topic.equals(address.changeTopic(view)) || topic.equals(address.manifestTopic(view)))
                        .findAny()
                        .map(view -> ErrorCode.SINK_VIEW_FAILED
                                .error(
                                        "one change is too large for a record; raise the client's max.request.size and the"
                                                + " max.message.bytes of " + topic)
                                .with(Fact.VIEW, view)));
    }

    private void abort() {

        topics.abort();
        transactions.close();
    }

    @Override
    public void close() {
        try (topics) {
            transactions.close();
        }
    }
}
