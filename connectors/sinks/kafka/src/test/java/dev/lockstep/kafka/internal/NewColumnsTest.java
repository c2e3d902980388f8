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
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.sink.Sink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A view's columns change within one identity, and its topic and readers go on. */
class NewColumnsTest {
    private static final Type TWO_LABELS = labels("low", "high");
    private static final Type THREE_LABELS = labels("low", "mid", "high");

    @RegisterExtension
    final ScratchTopics topics = new ScratchTopics();

    private final History view = new History(columns(Type.INTEGER, TWO_LABELS, 0), UUID.randomUUID());

    private static Type labels(String... labels) {
        return Type.enumOf("level", List.of(labels));
    }

    private static Schema columns(Type id, Type value, Integer... key) {
        return new Schema(
                List.of(new Column("id", id, false), new Column("value", value, false)),
                key.length == 0 ? Optional.empty() : Optional.of(List.of(key)));
    }

    private static Schema nullable(Schema schema) {
        return new Schema(
                schema.columns().stream()
                        .map(column -> new Column(column.name(), column.type(), true))
                        .toList(),
                schema.key());
    }

    private Position publish(Sink sink, String... rows) {
        VerifiedRevision basis = view.whole(rows);
        sink.replace(basis);
        sink.commit();
        return basis.manifest().position();
    }

    private VerifiedDelta alter(Sink sink, Schema columns, String... rows) {
        VerifiedDelta delta = view.thenWith(columns, rows);
        sink.alter(delta, view::newest);
        return delta;
    }

    private VerifiedDelta append(Sink sink, String... rows) {
        VerifiedDelta delta = view.then(rows);
        sink.append(delta);
        return delta;
    }

    @ParameterizedTest
    @ValueSource(strings = {"partitions=3", "schemas=true", "format=arrow"})
    void aReaderFollowsEveryKindOfChange(String options) {
        Sink sink = topics.sink(options);
        publish(sink, "1|low", "2|high");
        VerifiedRevision basis = view.newest();
        List<VerifiedDelta> deltas = new ArrayList<>();
        deltas.add(alter(sink, columns(Type.INTEGER, THREE_LABELS, 0), "1|low", "2|high"));
        deltas.add(append(sink, "1|mid", "2|high"));
        deltas.add(alter(sink, columns(Type.INTEGER, labels("none", "low", "mid", "high"), 0), "1|mid", "2|none"));
        // The labels trade their places, so that each row keeps its bytes.
        deltas.add(alter(sink, columns(Type.INTEGER, labels("mid", "low", "nil", "high"), 0), "1|nil", "2|mid"));
        deltas.add(alter(sink, columns(Type.BIGINT, Type.varchar(4), 0), "1|nil", "2|mid", "5000000000|big"));
        deltas.add(alter(sink, nullable(columns(Type.BIGINT, Type.TEXT, 0)), "1|nil", "2|longer"));
        deltas.add(alter(sink, columns(Type.BIGINT, Type.TEXT), "1|nil", "1|nil", "2|longer"));
        deltas.add(alter(sink, columns(Type.numeric(4, 1), Type.TEXT, 1), "1.0|nil", "1.0|longer"));
        deltas.add(alter(sink, columns(Type.numeric(4, 1), Type.TEXT, 0, 1)));
        deltas.add(append(sink, "1.5|a", "2.5|b"));
        deltas.add(alter(sink, columns(Type.numeric(5, 2), Type.TEXT, 0, 1), "1.50|a", "2.50|b"));
        deltas.add(append(sink, "1.50|a", "3.25|c"));
        sink.commit();

        ViewReader reader = topics.reader();
        Position position = assertHolds(reader.oldest(PATIENCE), basis);
        for (VerifiedDelta delta : deltas) {
            position = assertFollows(reader, position, delta);
        }
        assertHolds(reader.newest(PATIENCE), view.newest());
        if (options.startsWith("partitions")) {
            topics.awaitPlainRows(List.of("1.5|a", "3.25|c"));
            topics.awaitLastOfEachKey(List.of("1.5|a", "3.25|c"));
        } else if (options.startsWith("schemas")) {
            topics.awaitLastOfEachKey(List.of("1.50|a", "3.25|c"));
        }
    }

    @Test
    void aNewLabelSendsNoRowAgainAndAnOlderReaderStartsOver() {
        Sink sink = topics.sink("");
        Position position = publish(sink, "1|low", "2|high");
        VerifiedDelta delta = alter(sink, columns(Type.INTEGER, THREE_LABELS, 0), "1|low", "2|high");
        sink.commit();

        ViewReader reader = topics.reader();
        assertFollows(reader, position, delta);
        assertHolds(reader.newest(PATIENCE), view.newest());
        assertThat(topics.records()).hasSize(2);
        assertThat(topics.records(topics.manifestTopic()))
                .map(ConsumerRecord::value)
                .last()
                .asString()
                .contains("\"follows\":null", "\"labels\":[\"low\",\"mid\",\"high\"]");
    }

    /** The first two deaths are among the deletions and among the new rows. At the third no row is sent again. */
    @Test
    void aChangeOfManyTransactionsIsWholeOrAbsentThroughDeaths() {
        Sink sink = topics.slowSink("partitions=2");
        Position position = publish(sink, History.numbered(40, "low"));
        sink.close();
        VerifiedDelta wider = view.thenWith(columns(Type.BIGINT, TWO_LABELS, 0), History.numbered(40, "low"));
        dieAfter(25, position, wider);
        dieAfter(50, position, wider);
        ViewReader reader = topics.reader();
        assertThat(reader.next(position, Duration.ZERO)).isEqualTo(new Next.Pending());
        assertThat(reader.newest(Duration.ZERO))
                .as("the new columns are announced")
                .isEmpty();
        resume(wider);
        position = assertFollows(reader, position, wider);

        VerifiedDelta labelled = view.thenWith(columns(Type.BIGINT, THREE_LABELS, 0), History.numbered(40, "mid"));
        dieAfter(25, wider.manifest().position(), labelled);
        resume(labelled);
        assertFollows(reader, position, labelled);
        topics.awaitPlainRows(List.of(History.numbered(40, "mid")));
        topics.awaitLastOfEachKey(List.of(History.numbered(40, "mid")));
    }

    @Test
    void anAnnouncementThatIsNeverFulfilledLeavesNoRowBehind() {
        Sink sink = topics.sink("");
        Position position = publish(sink, History.numbered(40, "low"));
        sink.close();
        dieAfter(25, position, view.thenWith(columns(Type.INTEGER, THREE_LABELS, 0), History.numbered(40, "mid")));

        History restored = new History(columns(Type.INTEGER, TWO_LABELS, 0), position.identity());
        restored.then(History.numbered(40, "low"));
        assertFails(ErrorCode.SINK_UNAVAILABLE, () -> topics.sink("").append(restored.then("1|high")));
        Sink next = topics.sink("");
        assertThat(next.position(VIEW)).isEmpty();
        next.replace(restored.newest());
        next.commit();
        assertHolds(topics.reader().newest(PATIENCE), restored.newest());
        topics.awaitPlainRows(List.of("1|high"));
    }

    /** Gives a delta to a publisher that commits every few changes, and that dies after about so many. */
    private void dieAfter(int changes, Position expected, VerifiedDelta delta) {
        AtomicInteger looks = new AtomicInteger();
        Sink dying = topics.sink("", () -> {
            if (looks.incrementAndGet() > changes) {
                throw ErrorCode.SINK_UNAVAILABLE.error("the process dies");
            }
            return looks.get() * Duration.ofSeconds(20).toNanos();
        });
        assertThat(dying.position(VIEW)).contains(expected);
        assertFails(ErrorCode.SINK_UNAVAILABLE, () -> dying.alter(delta, view::newest));
        dying.close();
    }

    private void resume(VerifiedDelta delta) {
        Sink sink = topics.sink("");
        assertThat(sink.position(VIEW).orElseThrow().revision())
                .isEqualTo(delta.manifest().revision() - 1);
        sink.alter(delta, view::newest);
        sink.commit();
    }

    @Test
    void compactionLeavesNoRowUnderTheOldKey() {
        KAFKA.createTopic(
                topics.changeTopic(),
                1,
                Map.of(
                        "cleanup.policy",
                        "compact",
                        "segment.ms",
                        "1",
                        "min.cleanable.dirty.ratio",
                        "0",
                        "delete.retention.ms",
                        "0"));
        Sink sink = topics.sink("");
        publish(sink, "1|low", "2|high");
        alter(sink, columns(Type.INTEGER, TWO_LABELS, 1), "1|low", "2|high");
        AtomicInteger ids = new AtomicInteger(2);
        await().atMost(PATIENCE).until(() -> {
            append(sink, "1|low", ids.incrementAndGet() + "|high");
            sink.commit();
            return topics.records().stream().allMatch(record -> record.key().startsWith("{\"value\""));
        });

        ViewReader reader = topics.reader();
        await().atMost(PATIENCE).untilAsserted(() -> assertHolds(reader.newest(PATIENCE), view.newest()));
        Position position = view.newest().manifest().position();
        VerifiedDelta delta = append(sink, "7|low", ids + "|high");
        sink.commit();
        assertFollows(reader, position, delta);
    }
}
