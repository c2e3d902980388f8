package dev.lockstep.kafka.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.kit.source.RowEdit;
import dev.lockstep.kit.source.SourceFixture;
import dev.lockstep.kit.source.SourceKit;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.testing.DebeziumRecords;
import dev.lockstep.testing.DebeziumRecords.Edit;
import dev.lockstep.testing.DebeziumRecords.Entry;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;

/** The topics of one connector on a real broker, with two partitions a table. */
final class TopicsFixture implements SourceFixture {
    private static final AtomicInteger CONNECTORS = new AtomicInteger();

    private final ScratchKafka kafka = ScratchKafka.shared();
    private final String prefix = "bank" + CONNECTORS.incrementAndGet();
    private final KafkaProducer<String, String> producer =
            new KafkaProducer<>(kafka.clientSettings(), new StringSerializer(), new StringSerializer());

    TopicsFixture() {
        kafka.createTopic(prefix + "." + DebeziumRecords.TRANSACTIONS, 1);
        SourceKit.TABLES.forEach(table -> kafka.createTopic(prefix + ".public." + table, 2));
    }

    @Override
    public SourceConnector connector() {
        return SourceConnector.of(
                "kafka://" + kafka.bootstrap() + "/" + prefix + "?settle-ms=0",
                ConnectorOptions.none().withProperties(Map.of("skipped.operations", "none")));
    }

    @Override
    public void commit(int number, List<RowEdit> edits) {
        send(recordsOf(number, edits));
    }

    @Override
    public void commitSlowly(int number, List<RowEdit> edits, Runnable halfway) {
        List<Entry> records = recordsOf(number, edits);
        send(records.subList(0, records.size() - 1));
        halfway.run();
        send(records.subList(records.size() - 1, records.size()));
    }

    void send(List<Entry> records) {
        List<Future<RecordMetadata>> sent = records.stream()
                .map(each -> producer.send(
                        new ProducerRecord<>(prefix + "." + each.topic(), each.key() % 2, null, each.value())))
                .toList();
        producer.flush();
        sent.forEach(each -> assertThat(each).succeedsWithin(Duration.ZERO));
    }

    private static List<Entry> recordsOf(int number, List<RowEdit> edits) {
        List<Edit> rows = edits.stream()
                .map(edit -> new Edit(edit.table(), edit.id(), edit.before(), edit.after()))
                .toList();
        return number == 0 ? DebeziumRecords.snapshot(rows) : DebeziumRecords.transaction(number, rows);
    }

    @Override
    public void close() {
        producer.close();
    }
}
