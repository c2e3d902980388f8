package dev.lockstep.debezium.engine.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Debezium's real engine, over a connector whose polls do what the test queues. */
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

    private static EmbeddedDebezium start(Consumer<Throwable> whenEnded) {
        return EmbeddedDebezium.start(EngineSettings.of("test", QueueConnector.class, "{\"at\":7}"), whenEnded);
    }

    @Test
    void theConnectorStartsAtTheGivenOffsetAndLeavesNoThread() {
        CompletableFuture<Object> startOffset = new CompletableFuture<>();
        POLLS.add(() -> {
            startOffset.complete(offsets.offset(PARTITION).get("at"));
            return List.of();
        });
        try (EmbeddedDebezium unused = start(failure -> {})) {
            assertThat(startOffset.join()).isEqualTo(7L);
        }

        assertThat(Thread.getAllStackTraces().keySet()).map(Thread::getName).doesNotContain("lockstep-debezium");
    }

    @Test
    void aFailureOfTheConnectorIsPassedOn() {
        CompletableFuture<Throwable> end = new CompletableFuture<>();
        POLLS.add(() -> {
            throw new IllegalStateException("broken");
        });
        try (EmbeddedDebezium unused = start(end::complete)) {
            assertThat(end.join()).hasStackTraceContaining("broken");
        }
    }
}
