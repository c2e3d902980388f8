package dev.lockstep.kafka.internal;

import static dev.lockstep.kafka.internal.History.VIEW;
import static dev.lockstep.kafka.internal.ScratchTopics.KAFKA;
import static dev.lockstep.kafka.internal.ScratchTopics.PATIENCE;
import static dev.lockstep.kafka.internal.ScratchTopics.assertFails;
import static dev.lockstep.kafka.internal.ScratchTopics.assertFollows;
import static dev.lockstep.kafka.internal.ScratchTopics.assertHolds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Repair;
import dev.lockstep.format.Row;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.revisions.Replica;
import dev.lockstep.spi.sink.Sink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReaderAnswersTest {
    @RegisterExtension
    final ScratchTopics topics = new ScratchTopics();

    private final History view = History.keyed(Type.INTEGER, Type.TEXT);

    private Position publish(Sink sink, VerifiedRevision revision) {
        sink.replace(revision);
        sink.commit();
        return assertHolds(topics.reader().newest(PATIENCE), revision);
    }

    private static void assertReset(Next.Reason reason, ViewReader reader, Position after) {
        assertThat(reader.next(after, PATIENCE))
                .isInstanceOfSatisfying(
                        Next.Reset.class, reset -> assertThat(reset.reason()).isEqualTo(reason));
    }

    @Test
    void everyRevisionComesWholeOverManyPartitionsFromAnyPosition() {
        ViewReader reader = topics.reader();
        assertThat(reader.newest(Duration.ofMillis(1))).isEmpty();
        Sink sink = topics.sink("partitions=5");
        List<Position> positions = new ArrayList<>(List.of(publish(sink, view.whole())));
        Random random = new Random(4);
        List<VerifiedDelta> deltas = Stream.generate(
                        () -> view.then(History.numbered(random.nextInt(4) * 9, "v" + random.nextInt(2))))
                .limit(300)
                .toList();
        for (VerifiedDelta delta : deltas) {
            sink.append(delta);
            if (random.nextInt(50) == 0) {
                sink.commit();
            }
        }
        sink.commit();

        deltas.forEach(delta -> positions.add(assertFollows(reader, positions.get(positions.size() - 1), delta)));

        assertFollows(reader, Position.parse(positions.get(100).toString()), deltas.get(100));
        assertFollows(topics.reader(), deltas.get(199).manifest().position(), deltas.get(200));
    }

    @Test
    void aRevisionLargerThanTheReadersMemoryIsSortedOnDisk() {
        try (VerifiedRevision large = view.whole(History.numbered(20_000, "x".repeat(1000)))) {
            Sink sink = topics.sink("partitions=4");
            sink.replace(large);
            sink.commit();

            try (RelationalRevision read = topics.reader().newest(PATIENCE).orElseThrow()) {
                assertThat(StreamSupport.stream(read.rows().spliterator(), false)
                                .map(row -> row.get(0))
                                .toList())
                        .isEqualTo(IntStream.range(0, 20_000).boxed().toList());
            }
        }
    }

    @Test
    void aRebuildResetsAReplicaAndLeavesNoStaleRow() {
        Sink sink = topics.sink("partitions=3");
        Position position = publish(sink, view.whole("1|a", "2|b"));
        Replica replica = new Replica(topics.reader());
        assertThat(replica.advance(PATIENCE)).isTrue();
        VerifiedDelta last = view.then("1|a", "3|c");
        sink.append(last);
        sink.replace(History.unkeyed(Type.TEXT).whole("x", "x"));
        sink.commit();

        ViewReader reader = topics.reader();
        assertReset(Next.Reason.REBUILT, reader, assertFollows(reader, position, last));
        assertThat(replica.advance(PATIENCE)).isTrue();
        assertThat(replica.get(3)).isPresent();
        assertThat(replica.advance(PATIENCE)).isTrue();
        assertThat(replica.rows()).map(Row::toJson).containsExactly("{\"c0\":\"x\"}", "{\"c0\":\"x\"}");
        topics.awaitPlainRows(List.of("x", "x"));
    }

    @Test
    void aGapAndAnotherHistoryAreResets() {
        Sink sink = topics.sink("");
        Position first = publish(sink, view.whole("1|a"));
        view.then("1|lost");
        sink.replace(view.whole("1|c"));
        sink.commit();
        ViewReader reader = topics.reader();
        assertReset(Next.Reason.COLLECTED, reader, first);
        Position third;
        try (RelationalRevision revision = reader.oldest(PATIENCE).orElseThrow()) {
            third = revision.manifest().position();
        }
        assertThat(third.revision()).isEqualTo(2);

        sink.replace(view.restored().whole("1|other"));
        sink.commit();

        assertReset(Next.Reason.DIVERGED, reader, third);
    }

    @Test
    void aFailureAndARetirementComeAfterTheLastDelta() {
        Sink sink = topics.sink("");
        sink.retire(VIEW);
        Position position = publish(sink, view.whole("1|a"));
        VerifiedDelta last = view.then("1|b");
        LockstepException cause =
                ErrorCode.VALUE_OUT_OF_RANGE.error("integer out of range").with(Fact.VIEW, VIEW);
        sink.append(last);
        sink.fail(VIEW, cause);
        sink.commit();
        ViewReader reader = topics.reader();
        Position end = assertFollows(reader, position, last);
        assertThat(reader.next(end, PATIENCE))
                .isInstanceOfSatisfying(
                        Next.Failed.class,
                        failed -> assertThat(failed.cause().report()).isEqualTo(cause.report()));

        sink.retire(VIEW);
        sink.commit();

        await().atMost(PATIENCE).until(() -> reader.next(end, PATIENCE) instanceof Next.Retired);
        assertFails(ErrorCode.VIEW_RETIRED, () -> reader.newest(Duration.ZERO));
        assertThat(topics.sink("").position(VIEW)).isEmpty();
    }

    @Test
    void aViewThatFailsWithoutARevisionThrowsItsError() {
        Sink sink = topics.sink("");
        sink.fail(VIEW, ErrorCode.VALUE_OUT_OF_RANGE.error("integer out of range"));
        sink.commit();

        assertFails(ErrorCode.VALUE_OUT_OF_RANGE, () -> topics.reader().newest(PATIENCE));
    }

    @Test
    void aRepairIsTheNextDeltaAndSaysWhatItStandsFor() {
        Sink sink = topics.sink("");
        Position position = publish(sink, view.whole("1|a"));
        VerifiedDelta repair = view.repairedAfter(5, "1|b");
        VerifiedDelta next = view.then("1|c");
        sink.append(repair);
        sink.append(next);
        sink.commit();

        ViewReader reader = topics.reader();
        assertThat(((Next.Delta) reader.next(position, PATIENCE)).manifest().repair())
                .contains(new Repair("the table was rewritten", 2, 7));
        assertFollows(reader, assertFollows(reader, position, repair), next);
        topics.awaitPlainRows(List.of("1|c"));
    }

    @Test
    void anInterruptEndsAWait() {
        Position position = publish(topics.sink(""), view.whole("1|a"));
        ViewReader reader = topics.reader();
        Thread.currentThread().interrupt();

        assertThat(reader.next(position, Duration.ofDays(1))).isEqualTo(new Next.Pending());
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void aCompactedTopicGivesItsNewestRevision() {
        Map<String, String> eager = Map.of(
                "cleanup.policy",
                "compact",
                "segment.ms",
                "1",
                "min.cleanable.dirty.ratio",
                "0",
                "delete.retention.ms",
                "0");
        KAFKA.createTopic(topics.changeTopic(), 1, eager);
        Sink sink = topics.sink("");
        Position first = publish(sink, view.whole("1|stays", "2|goes", "3|first"));
        AtomicInteger revisions = new AtomicInteger();
        await().atMost(PATIENCE).until(() -> {
            sink.append(view.then("1|stays", "3|" + revisions.incrementAndGet()));
            sink.commit();
            return topics.records().stream().noneMatch(record -> record.key().equals("{\"c0\":2}"));
        });

        ViewReader reader = topics.reader();
        assertReset(Next.Reason.COLLECTED, reader, first);
        try (RelationalRevision revision = reader.oldest(PATIENCE).orElseThrow()) {
            assertThat(revision.rows()).map(row -> row.get(1)).containsExactly("stays", revisions.toString());
        }
    }

    @Test
    void aDeltaThatHasLostARowOfOneNullIsNotGiven() throws Exception {
        KAFKA.createTopic(topics.changeTopic(), 1, Map.of("retention.ms", "-1"));
        History numbers = History.unkeyed(Type.INTEGER);
        Sink sink = topics.sink("");
        Position first = publish(sink, numbers.whole());
        sink.append(numbers.then("", "1"));
        sink.commit();
        await().atMost(PATIENCE).until(() -> topics.records().size() == 2);
        assertThat(topics.records().get(0).value()).contains("\"after\":{\"c0\":null}");
        try (Admin admin = KAFKA.admin()) {
            admin.deleteRecords(Map.of(new TopicPartition(topics.changeTopic(), 0), RecordsToDelete.beforeOffset(1)))
                    .all()
                    .get();
        }

        assertReset(Next.Reason.COLLECTED, topics.reader(), first);
    }

    @Test
    void aTopicThatRetentionHasCutSaysSo() throws Exception {
        KAFKA.createTopic(topics.changeTopic(), 1, Map.of("retention.ms", "-1"));
        publish(topics.sink(""), view.whole("1|a", "2|b"));
        try (Admin admin = KAFKA.admin()) {
            admin.deleteRecords(Map.of(new TopicPartition(topics.changeTopic(), 0), RecordsToDelete.beforeOffset(1)))
                    .all()
                    .get();
        }

        assertFails(ErrorCode.DELTA_TOPIC_INCOMPLETE, () -> topics.reader().newest(PATIENCE));
    }
}
