package dev.lockstep.benchmarks.topics;

import static java.util.stream.Collectors.joining;

import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends an input's lines to a topic for each table, with the transaction metadata that the files leave out for Flink SQL's sake. */
final class TopicWriter implements AutoCloseable {
    private static final Pattern PLACE = Pattern.compile("\"table\":\"(\\w+)\",\"txId\":(\\d+),\"lsn\":(\\d+)");

    private final ScratchKafka kafka;
    private final String prefix;
    private final int rowsPerTransaction;
    private final BufferedReader lines;
    private final KafkaProducer<String, String> producer;

    TopicWriter(ScratchKafka kafka, String prefix, Input input) throws IOException {
        this.kafka = kafka;
        this.prefix = prefix;
        this.rowsPerTransaction = input.rowsPerTransaction();
        this.lines = Files.newBufferedReader(input.files().allTables());
        input.files().tables().forEach(table -> kafka.createTopic(prefix + ".public." + table.name(), 1));
        kafka.createTopic(prefix + ".transaction", 1);
        Map<String, Object> settings = kafka.clientSettings();
        // A new partition can refuse the first batch and take the second, after which the first never gets in.
        settings.putAll(
                Map.of("batch.size", 262_144, "compression.type", "lz4", "max.in.flight.requests.per.connection", 1));
        this.producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    String url() {
        return "kafka://" + kafka.bootstrap() + "/" + prefix + "?settle-ms=0";
    }

    void sendTransaction() throws IOException {
        Map<String, Integer> counts = new TreeMap<>();
        String transaction = "";
        long lsn = 0;
        int events = 0;
        for (String line; events < rowsPerTransaction && (line = lines.readLine()) != null; ) {
            MatchResult place = PLACE.matcher(line).results().findFirst().orElseThrow();
            String table = "public." + place.group(1);
            transaction = place.group(2);
            lsn = Long.parseLong(place.group(3));
            if (events++ == 0) {
                send("transaction", "{\"status\":\"BEGIN\",\"id\":\"" + transaction + ":" + lsn + "\"}");
            }
            String metadata = "\"transaction\":{\"id\":\"" + transaction + ":" + lsn + "\",\"total_order\":" + events
                    + ",\"data_collection_order\":" + counts.merge(table, 1, Integer::sum) + "}";
            send(table, line.replace("\"transaction\":null", metadata));
        }
        String tables = counts.entrySet().stream()
                .map(table ->
                        "{\"data_collection\":\"" + table.getKey() + "\",\"event_count\":" + table.getValue() + "}")
                .collect(joining(","));
        send(
                "transaction",
                "{\"status\":\"END\",\"id\":\"" + transaction + ":" + (lsn + 1) + "\",\"event_count\":" + events
                        + ",\"data_collections\":[" + tables + "]}");
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A lost record shows as a revision that is never published.
    private void send(String topic, String value) {
        producer.send(new ProducerRecord<>(prefix + "." + topic, value));
    }

    @Override
    public void close() throws IOException {
        try (lines) {
            producer.close();
        }
    }
}
