package dev.lockstep.kafka.internal;

import static dev.lockstep.kafka.internal.History.VIEW;
import static dev.lockstep.kafka.internal.ScratchTopics.KAFKA;
import static dev.lockstep.kafka.internal.ScratchTopics.PATIENCE;
import static dev.lockstep.kafka.internal.ScratchTopics.assertFails;
import static dev.lockstep.kafka.internal.ScratchTopics.assertFollows;
import static dev.lockstep.kafka.internal.ScratchTopics.assertHolds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.sink.Sink;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExactlyOnceTest {
    @RegisterExtension
    final ScratchTopics topics = new ScratchTopics();

    private final History view = History.keyed(Type.INTEGER, Type.TEXT);

    private Position publish(Sink sink, VerifiedRevision revision) {
        sink.replace(revision);
        sink.commit();
        return assertHolds(topics.reader().newest(PATIENCE), revision);
    }

    @Test
    void whatIsNotCommittedIsSentAgainAndSeenOnce() {
        Sink first = topics.sink("partitions=3");
        VerifiedRevision basis = view.whole("1|a");
        Position position = publish(first, basis);
        VerifiedDelta delta = view.then("1|b", "2|c");
        first.append(delta);
        first.fail(VIEW, ErrorCode.INTERNAL.error("never committed"));
        first.close();

        Sink second = topics.sink("partitions=3");
        assertThat(second.position(VIEW)).contains(basis.manifest().position());
        second.append(delta);
        second.commit();

        ViewReader reader = topics.reader();
        assertThat(reader.next(assertFollows(reader, position, delta), Duration.ZERO))
                .isEqualTo(new Next.Pending());
        topics.awaitPlainRows(List.of("1|b", "2|c"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDeltaOfManyTransactionsIsWholeOrAbsentThroughADeath(boolean isKeyed) {
        History history = isKeyed ? view : History.unkeyed(Type.INTEGER, Type.TEXT);
        // There are more partitions than the remainder has changes.
        Sink first = topics.slowSink("partitions=16");
        Position position = publish(first, history.whole("0|old"));
        VerifiedDelta large = history.then(History.numbered(40, "new"));
        first.append(large);
        first.close();

        await().atMost(PATIENCE).until(() -> topics.records().size() > 20);
        ViewReader reader = topics.reader();
        assertThat(reader.next(position, Duration.ZERO)).isEqualTo(new Next.Pending());

        Sink second = topics.sink("");
        assertThat(second.position(VIEW).orElseThrow().revision()).isZero();
        second.append(large);
        second.commit();
        assertFollows(reader, position, large);
        topics.awaitPlainRows(List.of(History.numbered(40, "new")));
    }

    @Test
    void aBackfillOfManyTransactionsIsWholeOrAbsentThroughADeath() {
        Sink first = topics.slowSink("partitions=2");
        first.replace(view.whole(History.numbered(40, "first")));
        first.close();
        await().atMost(PATIENCE).until(() -> topics.records().size() > 20);
        assertThat(topics.reader().newest(Duration.ZERO)).isEmpty();

        Sink second = topics.slowSink("");
        assertThat(second.position(VIEW)).isEmpty();
        publish(second, view.whole(History.numbered(20, "second")));

        topics.awaitPlainRows(List.of(History.numbered(20, "second")));
    }

    @Test
    void aTransactionThatTimesOutIsNoFencing() {
        topics.properties.put("transaction.timeout.ms", "2000");
        Sink sink = topics.sink("");
        sink.replace(view.whole("1|a"));
        try (Admin admin = KAFKA.admin()) {
            String id = topics.transactionalId();
            await().atMost(PATIENCE)
                    .until(() -> admin.describeTransactions(List.of(id))
                                    .description(id)
                                    .get()
                                    .state()
                            == TransactionState.COMPLETE_ABORT);
        }

        assertFails(ErrorCode.SINK_UNAVAILABLE, sink::commit);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStalePublisherIsFenced(boolean isInTransaction) {
        Sink stale = topics.sink("");
        Position position = publish(stale, view.whole("1|a"));
        if (isInTransaction) {
            stale.append(view.then("1|c"));
        }
        topics.sink("");

        assertFails(ErrorCode.SINK_FENCED, () -> {
            stale.append(view.then("1|b"));
            stale.commit();
        });
        assertThat(topics.reader().next(position, Duration.ZERO)).isEqualTo(new Next.Pending());
    }

    @Test
    void aStalePublisherThatConnectsAgainFencesNobody() {
        KafkaSinkConnector stale = topics.destination();
        Sink lost = topics.connect(stale, abort -> {});
        Position position = publish(lost, view.whole("1|a"));
        lost.close();
        Sink successor = topics.sink("");
        VerifiedDelta first = view.then("1|b");
        successor.append(first);
        successor.commit();
        ViewReader reader = topics.reader();
        position = assertFollows(reader, position, first);

        assertFails(ErrorCode.SINK_FENCED, () -> topics.connect(stale, abort -> {}));

        VerifiedDelta second = view.then("1|c");
        successor.append(second);
        successor.commit();
        assertFollows(reader, position, second);
    }

    @Test
    void aStalePublisherDoesNotFenceASuccessorThatHasNothingToSend() {
        KafkaSinkConnector stale = topics.destination();
        Sink lost = topics.connect(stale, abort -> {});
        Position position = publish(lost, view.whole("1|a"));
        lost.close();
        Sink successor = topics.sink("");

        assertFails(ErrorCode.SINK_FENCED, () -> topics.connect(stale, abort -> {}));
        ViewReader reader = topics.reader();
        assertThat(reader.next(position, Duration.ZERO)).isEqualTo(new Next.Pending());
        VerifiedDelta delta = view.then("1|b");
        successor.append(delta);
        successor.commit();
        assertFollows(reader, position, delta);
    }

    @Test
    void aDeltaThatAnOpenTransactionHidesIsPendingAndNoReset() {
        Sink sink = topics.sink("");
        Position position = publish(sink, view.whole("1|a"));
        VerifiedDelta delta = view.then("1|b");
        topics.properties.put("default.api.timeout.ms", "4000");
        ViewReader reader = topics.reader();
        try (KafkaProducer<byte[], byte[]> other = openTransactionOn(topics.changeTopic())) {
            sink.append(delta);
            sink.commit();
            assertThat(reader.next(position, Duration.ofSeconds(2))).isEqualTo(new Next.Pending());
            assertThat(topics.reader().newest(Duration.ZERO)).isEmpty();
            other.abortTransaction();
        }
        assertFollows(reader, position, delta);
    }

    @Test
    void aPublisherDoesNotTakeItsOwnManifestsForAnothers() {
        KafkaSinkConnector destination = topics.destination();
        Sink first = topics.connect(destination, abort -> {});
        VerifiedRevision basis = view.whole("1|a");
        publish(first, basis);
        first.fail(VIEW, ErrorCode.INTERNAL.error("never committed"));
        first.close();

        for (int connection = 0; connection < 2; connection++) {
            assertThat(topics.connect(destination, abort -> {}).position(VIEW))
                    .contains(basis.manifest().position());
        }
    }

    @Test
    void anotherStoreIsRefusedAndFencesNobody() {
        Sink sink = topics.sink("");
        Position position = publish(sink, view.whole("1|a"));

        assertThat(assertFails(ErrorCode.SINK_REFUSED, () -> topics.sink("", UUID.randomUUID(), System::nanoTime)))
                .hasMessageContaining("another store");

        VerifiedDelta delta = view.then("1|b");
        sink.append(delta);
        sink.commit();
        assertFollows(topics.reader(), position, delta);
    }

    /** As a publisher with another transactional id leaves it when it dies. It hides all that is committed after it. */
    private static KafkaProducer<byte[], byte[]> openTransactionOn(String topic) {
        Map<String, Object> settings = KAFKA.clientSettings();
        settings.put("transactional.id", UUID.randomUUID().toString());
        KafkaProducer<byte[], byte[]> producer =
                new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        producer.initTransactions();
        producer.beginTransaction();
        KafkaSinkErrors.await(producer.send(new ProducerRecord<>(topic, new byte[] {1}, new byte[] {1})));
        return producer;
    }

    @Test
    void aPositionThatAnOpenTransactionHidesIsWaitedFor() {
        Sink first = topics.sink("");
        publish(first, view.whole("1|a"));
        VerifiedDelta delta = view.then("1|b");
        try (KafkaProducer<byte[], byte[]> other = openTransactionOn(topics.manifestTopic())) {
            first.append(delta);
            first.commit();
            topics.properties.put("default.api.timeout.ms", "2000");

            assertFails(ErrorCode.SINK_UNAVAILABLE, () -> topics.sink("").position(VIEW));
            other.abortTransaction();
        }

        topics.properties.clear();
        assertThat(topics.sink("").position(VIEW)).contains(delta.manifest().position());
    }

    @Test
    void rowsThatAnOpenTransactionHidesDoNotOutliveARebuild() {
        publish(topics.sink(""), view.whole("1|a"));
        topics.properties.put("default.api.timeout.ms", "4000");
        Sink first = topics.sink("");
        first.position(VIEW);
        VerifiedRevision rebuilt = History.keyed(Type.INTEGER, Type.TEXT).whole("3|c");
        try (KafkaProducer<byte[], byte[]> other = openTransactionOn(topics.changeTopic())) {
            first.append(view.then("1|a", "2|b"));

            assertFails(ErrorCode.SINK_UNAVAILABLE, () -> first.replace(rebuilt));
            other.abortTransaction();
        }

        topics.properties.clear();
        publish(topics.sink(""), rebuilt);
        topics.awaitPlainRows(List.of("3|c"));
    }

    @Test
    void anotherEncodingIsRefused() {
        publish(topics.sink(""), view.whole("1|a"));

        assertFails(ErrorCode.SINK_REFUSED, () -> topics.sink("schemas=true").position(VIEW));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneTopicWithoutTheOtherIsRefused(boolean keepsManifests) throws Exception {
        publish(topics.sink(""), view.whole("1|a"));
        String deleted = keepsManifests ? topics.changeTopic() : topics.manifestTopic();
        try (Admin admin = KAFKA.admin()) {
            admin.deleteTopics(List.of(deleted)).all().get();
            await().atMost(PATIENCE)
                    .until(() -> !admin.listTopics().names().get().contains(deleted));
        }

        assertFails(ErrorCode.SINK_REFUSED, () -> topics.sink("").replace(view.whole("1|b")));
    }

    @Test
    void aTopicThatIsDeletedUnderThePublisherIsNotFilledWithLaterChangesAlone() throws Exception {
        Sink sink = topics.sink("");
        publish(sink, view.whole("1|a", "2|b"));
        try (Admin admin = KAFKA.admin()) {
            admin.deleteTopics(List.of(topics.changeTopic())).all().get();
            await().atMost(PATIENCE)
                    .until(() -> !admin.listTopics().names().get().contains(topics.changeTopic()));
        }
        VerifiedDelta delta = view.then("1|a", "2|c");
        assertThatThrownBy(() -> {
                    sink.append(delta);
                    sink.commit();
                })
                .isInstanceOf(LockstepException.class);
        assertFails(ErrorCode.SINK_REFUSED, () -> topics.sink("").position(VIEW));
    }

    @Test
    void anOutageIsUnavailableAndAnAbortEndsAWait() {
        topics.properties.put("default.api.timeout.ms", "3000");
        Sink idle = topics.sink("");
        idle.ping();
        topics.properties.put("default.api.timeout.ms", "3600000");
        CompletableFuture<Runnable> abort = new CompletableFuture<>();
        Sink patient = topics.connect(topics.destination(), abort::complete);
        Position position = publish(patient, view.whole("1|a"));
        VerifiedDelta delta = view.then("1|b");
        patient.append(delta);
        topics.properties.put("default.api.timeout.ms", "500");
        KAFKA.kill();
        try {
            CompletableFuture<LockstepException> commit =
                    CompletableFuture.supplyAsync(() -> assertFails(ErrorCode.SINK_UNAVAILABLE, patient::commit));
            assertFails(ErrorCode.SINK_UNAVAILABLE, () -> topics.sink(""));
            assertFails(ErrorCode.SINK_UNAVAILABLE, idle::ping);
            assertFails(ErrorCode.SOURCE_UNAVAILABLE, () -> topics.reader().next(position, Duration.ZERO));
            assertThat(commit).isNotDone();

            abort.join().run();

            assertThat(commit).succeedsWithin(PATIENCE);
        } finally {
            KAFKA.restart();
        }
        topics.properties.clear();
        Sink next = topics.sink("");
        next.append(delta);
        next.commit();
        assertFollows(topics.reader(), position, delta);
    }
}
