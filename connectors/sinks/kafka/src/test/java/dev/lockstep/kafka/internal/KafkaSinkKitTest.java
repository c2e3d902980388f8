package dev.lockstep.kafka.internal;

import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.kafka.consumer.KafkaViews;
import dev.lockstep.kit.sink.SinkKit;
import dev.lockstep.spi.sink.SinkConnector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class KafkaSinkKitTest {
    @TestFactory
    Stream<DynamicTest> keepsTheContract() {
        return SinkKit.of(Prefix::new).withPatience(ScratchTopics.PATIENCE).checks();
    }

    private static final class Prefix implements SinkKit.Destination, AutoCloseable {
        private final String url = "kafka://" + ScratchTopics.KAFKA.bootstrap() + "/k" + UUID.randomUUID();
        private final Map<String, ViewReader> readers = new HashMap<>();

        @Override
        public SinkConnector connector() {
            return SinkConnector.of(url);
        }

        @Override
        public List<String> read(String view, String column) {
            ViewReader reader = readers.computeIfAbsent(view, name -> KafkaViews.reader(url, name, new Properties()));
            List<String> values = new ArrayList<>();
            try (RelationalRevision revision = reader.newest(Duration.ZERO).orElse(null)) {
                if (revision != null) {
                    revision.rows()
                            .forEach(
                                    row -> values.add(String.valueOf(row.toMap().get(column))));
                }
            }
            return values;
        }

        @Override
        public void close() {
            readers.values().forEach(ViewReader::close);
        }
    }
}
