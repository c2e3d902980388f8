package dev.lockstep.debezium.engine.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Debezium's real engine, over a connector that sends what the test queues. A record's value is its offset. */
@Timeout(60)
public class EmbeddedDebeziumTest {
    private static final Map<String, String> PARTITION = Map.of("server", "one");
    private static final BlockingQueue<Supplier<List<SourceRecord>>> POLLS = new LinkedBlockingQueue<>();
    private static volatile OffsetStorageReader offsets;

    public static final class QueueConnector extends SourceConnector {
        @Override
        public String version() {
            return "1";
        }

        @Override
        public void start(Map<String, String> settings) {}

        @Override
        public Class<? extends Task> taskClass() {
            return QueueTask.class;
        }

        @Override
        public List<Map<String, String>> taskConfigs(int count) {
            return List.of(Map.of());
        }

        @Override
        public void stop() {}

        @Override
        public ConfigDef config() {
            return new ConfigDef();
        }
    }

    public static final class QueueTask extends SourceTask {
        @Override
        public String version() {
            return "1";
        }

        @Override
        public void start(Map<String, String> settings) {
            offsets = context.offsetStorageReader();
        }

        @Override
        public List<SourceRecord> poll() throws InterruptedException {
            Supplier<List<SourceRecord>> next = POLLS.poll(10, TimeUnit.MILLISECONDS);
            return next == null ? List.of() : next.get();
        }

        @Override
        public void stop() {}
    }

    @BeforeEach
    void emptyTheQueue() {
        POLLS.clear();
    }

    /** Each multiple of ten ends a transaction. */
    private static EmbeddedDebezium start() {
        return EmbeddedDebezium.start(
                EngineSettings.of("test", QueueConnector.class, "{\"at\":7}"),
                record -> (Long) record.value() % 10 == 0,
                failure -> ErrorCode.EVENT_MALFORMED.error("catalogued", failure));
    }

    private static void send(long... values) {
        POLLS.add(() -> LongStream.of(values)
                .mapToObj(
                        value -> new SourceRecord(PARTITION, Map.of("at", value), "topic", Schema.INT64_SCHEMA, value))
                .toList());
    }

    private static EmbeddedDebezium.Batch next(EmbeddedDebezium debezium) {
        return await().atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .until(debezium::poll, Optional::isPresent)
                .orElseThrow();
    }

    private static Object acknowledged() {
        return offsets.offset(PARTITION).get("at");
    }

    @Test
    void theOffsetMovesOnlyToTheLastTransactionOfAnAcknowledgedBatch() {
        try (EmbeddedDebezium debezium = start()) {
            send(9, 10, 20, 21);
            EmbeddedDebezium.Batch first = next(debezium);
            assertThat(first.records()).map(SourceRecord::value).containsExactly(9L, 10L, 20L, 21L);
            assertThat(acknowledged()).isEqualTo(7L);

            first.acknowledge();
            assertThat(acknowledged()).isEqualTo(20L);

            send(22);
            next(debezium).acknowledge();
            assertThat(acknowledged()).isEqualTo(20L);
        }
    }

    @Test
    void aFailureOfTheConnectorIsThrownCataloguedOnTheCallersThread() {
        try (EmbeddedDebezium debezium = start()) {
            POLLS.add(() -> {
                throw new IllegalStateException("broken");
            });

            LockstepException failure = catchThrowableOfType(LockstepException.class, () -> next(debezium));

            assertThat(failure.code()).isEqualTo(ErrorCode.EVENT_MALFORMED);
            assertThat(failure).hasRootCauseMessage("broken");
        }
    }

    @Test
    void itClosesWithABatchThatWasNeverAcknowledged() {
        try (EmbeddedDebezium debezium = start()) {
            send(10);
            next(debezium);
        }

        assertThat(Thread.getAllStackTraces().keySet()).map(Thread::getName).doesNotContain("lockstep-debezium");
    }
}
