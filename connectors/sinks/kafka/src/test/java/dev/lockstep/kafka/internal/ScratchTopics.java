package dev.lockstep.kafka.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.kafka.consumer.KafkaViews;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkContext;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A prefix of its own on a real broker, with the sinks and readers that one test opens on it. */
final class ScratchTopics implements AfterEachCallback {
    static final ScratchKafka KAFKA = ScratchKafka.start(Map.of(
            "log.cleaner.backoff.ms", "100", "transaction.abort.timed.out.transaction.cleanup.interval.ms", "100"));
    static final Duration PATIENCE = Duration.ofMinutes(1);

    final Properties properties = new Properties();
    private final String prefix = "p" + UUID.randomUUID();
    private final UUID store = UUID.randomUUID();
    private final List<AutoCloseable> opened = new ArrayList<>();

    String url() {
        return "kafka://" + KAFKA.bootstrap() + "/" + prefix;
    }

    private ConnectorOptions options() {
        return ConnectorOptions.none().withClientProperties(properties);
    }

    String transactionalId() {
        return "lockstep-" + prefix;
    }

    String changeTopic() {
        return prefix + "." + History.VIEW;
    }

    String manifestTopic() {
        return prefix + "-manifests." + History.VIEW;
    }

    Sink sink(String options) {
        return sink(options, store, System::nanoTime);
    }

    /** A sink whose transactions are about to time out after every few changes. */
    Sink slowSink(String options) {
        AtomicLong clock = new AtomicLong();
        return sink(options, store, () -> clock.addAndGet(Duration.ofSeconds(20).toNanos()));
    }

    Sink sink(String options, LongSupplier nanoTime) {
        return sink(options, store, nanoTime);
    }

    Sink sink(String options, UUID storeId, LongSupplier nanoTime) {
        return open(
                KafkaSinkConnector.of(url() + (options.isEmpty() ? "" : "?" + options), options(), nanoTime),
                storeId,
                abort -> {});
    }

    /** One publisher, which may connect many times. */
    KafkaSinkConnector destination() {
        return KafkaSinkConnector.of(url(), options(), System::nanoTime);
    }

    Sink connect(KafkaSinkConnector destination, Consumer<Runnable> aborts) {
        return open(destination, store, aborts);
    }

    private Sink open(KafkaSinkConnector destination, UUID storeId, Consumer<Runnable> aborts) {
        Sink sink = destination.open(new SinkContext(storeId, notice -> {}, aborts));
        opened.add(sink);
        return sink;
    }

    ViewReader reader() {
        ViewReader reader = KafkaViews.reader(url(), History.VIEW, properties);
        opened.add(reader);
        return reader;
    }

    /** The committed records of the change topic, as a consumer sees them that knows nothing of Lockstep. */
    List<ConsumerRecord<String, String>> records() {
        return records(changeTopic());
    }

    List<ConsumerRecord<String, String>> records(String topic) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", KAFKA.bootstrap(), "isolation.level", "read_committed", "fetch.max.wait.ms", "10");
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(info.topic(), info.partition()))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            List<ConsumerRecord<String, String>> records = new ArrayList<>();
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(20)).forEach(records::add);
            }
            return records;
        }
    }

    /** Waits until compaction would leave these rows: the {@code after} of each Kafka key's last record. */
    void awaitLastOfEachKey(Collection<String> expected) {
        await().atMost(PATIENCE).pollDelay(Duration.ZERO).untilAsserted(() -> {
            Map<String, JsonNode> last = new HashMap<>();
            for (ConsumerRecord<String, String> record : records()) {
                JsonNode value = new ObjectMapper().readTree(requireNonNullElse(record.value(), "{}"));
                last.put(
                        record.partition() + record.key(),
                        (value.has("payload") ? value.get("payload") : value).path("after"));
            }
            assertThat(last.values().stream().filter(JsonNode::isObject).map(ScratchTopics::text))
                    .containsExactlyInAnyOrderElementsOf(expected);
        });
    }

    /** Waits until the envelopes, applied in order, leave these rows. Each must remove only a row that is there. */
    void awaitPlainRows(Collection<String> expected) {
        await().atMost(PATIENCE).untilAsserted(() -> {
            List<String> rows = new ArrayList<>();
            for (ConsumerRecord<String, String> record : records()) {
                JsonNode envelope = new ObjectMapper().readTree(requireNonNullElse(record.value(), "{}"));
                if (envelope.hasNonNull("before")) {
                    assertThat(rows.remove(text(envelope.get("before"))))
                            .as(record.value())
                            .isTrue();
                }
                if (envelope.hasNonNull("after")) {
                    rows.add(text(envelope.get("after")));
                }
            }
            assertThat(rows).containsExactlyInAnyOrderElementsOf(expected);
        });
    }

    private static String text(JsonNode row) {
        return row.valueStream().map(JsonNode::asText).collect(joining("|"));
    }

    static Position assertHolds(Optional<RelationalRevision> found, VerifiedRevision expected) {
        try (VerifiedRevision revision = (VerifiedRevision) found.orElseThrow()) {
            assertThat(revision.manifest().stored())
                    .isEqualTo(expected.manifest().stored());
            assertThat(revision.rows()).containsExactlyElementsOf(expected.rows());
            return revision.manifest().position();
        }
    }

    static Position assertFollows(ViewReader reader, Position after, VerifiedDelta expected) {
        Next next = reader.next(after, PATIENCE);
        assertThat(next).isInstanceOf(VerifiedDelta.class);
        VerifiedDelta delta = (VerifiedDelta) next;
        assertThat(delta.manifest().stored()).isEqualTo(expected.manifest().stored());
        assertThat(delta.columns()).isEqualTo(expected.columns());
        assertThat(delta.previousColumns()).isEqualTo(expected.previousColumns());
        assertThat(delta.changes()).containsExactlyElementsOf(expected.changes());
        return delta.manifest().position();
    }

    static LockstepException assertFails(ErrorCode code, Runnable action) {
        LockstepException error = catchThrowableOfType(LockstepException.class, action::run);
        assertThat(error).isNotNull();
        assertThat(error.code()).as(error.report()).isEqualTo(code);
        return error;
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }
}
