package dev.lockstep.debezium.json;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.kit.source.RowEdit;
import dev.lockstep.kit.source.SourceFixture;
import dev.lockstep.kit.source.SourceKit;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.Credentials;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.testing.DebeziumRecords;
import dev.lockstep.testing.DebeziumRecords.Edit;
import dev.lockstep.testing.DebeziumRecords.Entry;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.Properties;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The source kit, on an event file and on the adapter. */
class ContractTest {
    @TestFactory
    Stream<DynamicTest> anEventFileKeepsTheContract(@TempDir Path folder) {
        return SourceKit.checks(() -> new FileFixture(Files.createTempFile(folder, "my events", ".jsonl")));
    }

    @TestFactory
    Stream<DynamicTest> theAdapterKeepsTheContract() {
        return SourceKit.checks(AdapterFixture::new);
    }

    @Test
    void aFileRefusesCredentials() {
        ConnectorOptions options = ConnectorOptions.none().withCredentials(() -> Credentials.ofPassword("secret"));

        assertThatThrownBy(() -> SourceConnector.of("file:events.jsonl", options))
                .hasMessageContaining("takes no credentials");
    }

    private static List<Entry> recordsOf(int number, List<RowEdit> edits) {
        List<Edit> rows = edits.stream()
                .map(edit -> new Edit(edit.table(), edit.id(), edit.before(), edit.after()))
                .toList();
        return number == 0 ? DebeziumRecords.snapshot(rows) : DebeziumRecords.transaction(number, rows);
    }

    private record FileFixture(Path file) implements SourceFixture {
        @Override
        public SourceConnector connector() {
            return SourceConnector.of(file.toUri().toString());
        }

        @Override
        public void commit(int number, List<RowEdit> edits) throws IOException {
            commitSlowly(number, edits, () -> {});
        }

        /** A run until idle takes a cut line for a bad one, so the pause falls between two lines. */
        @Override
        public void commitSlowly(int number, List<RowEdit> edits, Runnable halfway) throws IOException {
            List<String> lines =
                    recordsOf(number, edits).stream().map(Entry::value).toList();
            Files.write(file, lines.subList(0, lines.size() - 1), StandardOpenOption.APPEND);
            halfway.run();
            Files.write(file, lines.subList(lines.size() - 1, lines.size()), StandardOpenOption.APPEND);
        }
    }

    /** Plays a DebeziumEngine, which goes on after the last record that was marked as processed. */
    private static final class AdapterFixture implements SourceFixture {
        private final List<String> log = new CopyOnWriteArrayList<>();
        private final NavigableMap<Integer, Integer> transactionsByEnd = new ConcurrentSkipListMap<>();
        private volatile int processed;

        @Override
        public void commit(int number, List<RowEdit> edits) {
            List<String> values =
                    recordsOf(number, edits).stream().map(Entry::value).toList();
            transactionsByEnd.put(log.size() + values.size(), number);
            log.addAll(values);
        }

        @Override
        public OptionalInt acknowledged() {
            Map.Entry<Integer, Integer> last = transactionsByEnd.ceilingEntry(processed);
            return processed == 0 ? OptionalInt.empty() : OptionalInt.of(last.getValue());
        }

        @Override
        public boolean takesLateSnapshots() {
            return false;
        }

        @Override
        public SourceConnector connector() {
            return connectorContext -> {
                Properties debezium = new Properties();
                debezium.setProperty("skipped.operations", "none");
                DebeziumAdapter adapter = new DebeziumAdapter(debezium);
                Source source = adapter.source().open(connectorContext);
                return new Source() {
                    /** The adapter cannot tell when Debezium is idle, so the stand-in stops it then. */
                    @Override
                    public void run(SourceContext context, boolean untilIdle) throws Exception {
                        Thread engine = new Thread(() -> deliver(adapter, source, untilIdle));
                        engine.start();
                        try {
                            source.run(context, false);
                        } finally {
                            source.close();
                            engine.join();
                        }
                    }

                    @Override
                    public void stop() {
                        source.stop();
                    }
                };
            };
        }

        private void deliver(DebeziumAdapter adapter, Source source, boolean untilIdle) {
            try {
                int next = processed;
                do {
                    List<ChangeEvent<String, String>> batch = IntStream.range(next, log.size())
                            .mapToObj(this::recordAt)
                            .toList();
                    adapter.handleBatch(batch, committer());
                    next += batch.size();
                    Thread.sleep(5);
                } while (!untilIdle);
            } catch (IllegalStateException | InterruptedException sourceHasEnded) {
                return;
            }
            source.stop();
        }

        @SuppressWarnings("unchecked") // The adapter asks only for the value, and the committer for the key.
        private ChangeEvent<String, String> recordAt(int index) {
            return proxy(
                    ChangeEvent.class,
                    (self, method, arguments) -> method.getName().equals("value") ? log.get(index) : "" + index);
        }

        @SuppressWarnings("unchecked") // No method of a committer has a result that the adapter uses.
        private DebeziumEngine.RecordCommitter<ChangeEvent<String, String>> committer() {
            return proxy(DebeziumEngine.RecordCommitter.class, (self, method, arguments) -> {
                if (method.getName().equals("markProcessed")) {
                    processed = Integer.parseInt(((ChangeEvent<String, String>) arguments[0]).key()) + 1;
                }
                return null;
            });
        }

        private static <T> T proxy(Class<T> type, InvocationHandler handler) {
            return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
        }
    }
}
