package dev.lockstep.testing.kafka;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Saved records, to be put back at their own offsets. A line of the file has the topic, the partition, the offset, the key
 * and the value, with tabs between them and {@code \N} for null.
 */
public final class TopicRecords {
    private record Line(
            String topic,
            int partition,
            long offset,
            @Nullable String key,
            @Nullable String value) {
        static Line parse(String text) {
            String[] fields = text.split("\t", -1);
            return new Line(
                    fields[0],
                    Integer.parseInt(fields[1]),
                    Long.parseLong(fields[2]),
                    orNull(fields[3]),
                    orNull(fields[4]));
        }

        private static @Nullable String orNull(String field) {
            return field.equals("\\N") ? null : field;
        }
    }

    private final ScratchKafka kafka;
    private final List<Line> lines;

    public TopicRecords(ScratchKafka kafka, Path file) throws IOException {
        this.kafka = kafka;
        lines = Files.readAllLines(file).stream().map(Line::parse).toList();
    }

    public TopicRecords createTopics(String cleanupPolicy) {
        lines.stream()
                .collect(Collectors.toMap(Line::topic, Line::partition, Math::max))
                .forEach((topic, last) -> kafka.createTopic(topic, last + 1, Map.of("cleanup.policy", cleanupPolicy)));
        return this;
    }

    public void send() throws ExecutionException, InterruptedException {
        try (KafkaProducer<String, String> producer = producer(kafka.clientSettings())) {
            for (Line line : lines) {
                send(producer, line);
            }
        }
    }

    /** For a file that is sorted by topic, partition and offset. A gap between two offsets was a commit marker. */
    public void sendInTransactions() throws ExecutionException, InterruptedException {
        Map<String, Object> settings = kafka.clientSettings();
        settings.put("transactional.id", UUID.randomUUID().toString());
        try (KafkaProducer<String, String> producer = producer(settings)) {
            producer.initTransactions();
            producer.beginTransaction();
            long next = 0;
            for (Line line : lines) {
                if (line.offset() > next) {
                    producer.commitTransaction();
                    producer.beginTransaction();
                }
                send(producer, line);
                next = line.offset() + 1;
            }
            producer.commitTransaction();
        }
    }

    private static KafkaProducer<String, String> producer(Map<String, Object> settings) {
        settings.put("linger.ms", 0);
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    private static void send(KafkaProducer<String, String> producer, Line line)
            throws ExecutionException, InterruptedException {
        long offset = producer.send(new ProducerRecord<>(line.topic(), line.partition(), line.key(), line.value()))
                .get()
                .offset();
        if (offset != line.offset()) {
            throw new IllegalStateException(line + " got the offset " + offset);
        }
    }
}
