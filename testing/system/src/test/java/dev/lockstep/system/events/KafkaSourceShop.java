package dev.lockstep.system.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Json;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** What Debezium once sent for the demo's shop, to be put on topics of their own in any arrangement. */
public final class KafkaSourceShop implements AutoCloseable {
    public static final String FLOW = resource("shop.sql");
    public static final List<String> RECORDS = resource("shop.jsonl").lines().toList();
    public static final List<String> VIEWS = List.of("order_book", "revenue", "products_sold");
    public static final int SNAPSHOT_ROWS = 8;

    /** What a new store must be told of the connector. */
    public static final String TOLD = "--debezium=skipped.operations=none";

    private static final AtomicInteger SHOPS = new AtomicInteger();

    private final ScratchKafka kafka;
    private final String prefix = "shop" + SHOPS.incrementAndGet();
    private final KafkaProducer<byte[], byte[]> producer;
    private final Set<String> topics = new HashSet<>();
    private final Random random = new Random(7);
    private final int partitions;

    public KafkaSourceShop(int partitions) {
        this(ScratchKafka.shared(), partitions);
    }

    public KafkaSourceShop(ScratchKafka kafka, int partitions) {
        this.kafka = kafka;
        this.producer = newProducer(Map.of());
        this.partitions = partitions;
    }

    private static String resource(String name) {
        try (InputStream bytes = Cli.class.getResourceAsStream("demo/" + name)) {
            return new String(bytes.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public KafkaProducer<byte[], byte[]> newProducer(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.putAll(kafka.clientSettings());
        return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
    }

    public String url(String... options) {
        return "kafka://%s/%s?settle-ms=0%s"
                .formatted(
                        kafka.bootstrap(),
                        prefix,
                        Stream.of(options).map(option -> "&" + option).collect(Collectors.joining()));
    }

    /** The topic of a table, of the transactions, or with no name of the schema changes. It is made if need be. */
    public String topic(String name) {
        return name.equals("transaction") || name.isEmpty()
                ? create(name, 1, Map.of())
                : create("public." + name, partitions, Map.of());
    }

    public String create(String name, int partitionCount, Map<String, String> settings) {
        String topic = name.isEmpty() ? prefix : prefix + "." + name;
        if (topics.add(topic)) {
            kafka.createTopic(topic, partitionCount, settings);
        }
        return topic;
    }

    public static String tableOf(String value) {
        if (Json.object(value).containsKey("ddl")) {
            return "";
        }
        return Json.object(value).get("source") instanceof Map<?, ?> source
                ? (String) source.get("table")
                : "transaction";
    }

    public void send(int from, int to) {
        send(RECORDS.subList(from, to));
    }

    /** Each event goes to any partition, which is worse than keys make it. A tombstone follows its event. */
    public void send(List<String> values) {
        String table = "";
        for (String value : values) {
            boolean isTombstone = value.equals("null");
            table = isTombstone ? table : tableOf(value);
            int partition = table.equals("transaction") || table.isEmpty() ? 0 : random.nextInt(partitions);
            send(table, partition, isTombstone ? null : value.getBytes(UTF_8));
        }
    }

    public void send(String table, int partition, byte[] value) {
        try {
            producer.send(new ProducerRecord<>(topic(table), partition, new byte[] {1}, value))
                    .get();
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The records without tombstones, and of those the ones that a test keeps. */
    public static List<String> events(int from, int to, Predicate<String> keeps) {
        return RECORDS.subList(from, to).stream()
                .filter(value -> !value.equals("null") && keeps.test(value))
                .toList();
    }

    @Override
    public void close() {
        producer.close();
    }
}
