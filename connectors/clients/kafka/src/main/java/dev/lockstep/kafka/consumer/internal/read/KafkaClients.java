package dev.lockstep.kafka.consumer.internal.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.kafka.consumer.internal.KafkaLogin;
import dev.lockstep.kafka.consumer.internal.wire.TopicAddress;
import dev.lockstep.spi.ConnectorOptions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Creates Kafka clients. The user's properties override our defaults, and the settings that the guarantees depend on
 * override the user's.
 */
public final class KafkaClients {
    /** Any request to a broker waits behind a fetch that finds nothing, and Kafka's consumer always sends one ahead. */
    private static final long SHORT_FETCH_MILLIS = 5;

    private static final long LONG_FETCH_MILLIS = 1000;

    private final Map<String, Object> given;

    public KafkaClients(TopicAddress address, ConnectorOptions options) {
        given = new HashMap<>(options.clientProperties());
        KafkaLogin.addTo(given, options);
        // Kafka refuses a request that may take longer than the whole call, so either timeout gives the other.
        given.putIfAbsent("default.api.timeout.ms", given.getOrDefault("request.timeout.ms", "15000"));
        given.putIfAbsent(
                "request.timeout.ms", Long.toString(Math.min(10_000, patience().toMillis())));
        // A transaction that begins just after the last one has to try again. The pause doubles with each failure.
        given.putIfAbsent("retry.backoff.ms", "10");
        given.put("bootstrap.servers", address.brokers());
    }

    public Map<String, Object> settings(Map<String, ?> defaults, Map<String, ?> fixed) {
        Map<String, Object> settings = new HashMap<>(defaults);
        settings.putAll(given);
        settings.putAll(fixed);
        return settings;
    }

    /** How long the brokers may be silent before they count as unavailable. */
    public Duration patience() {
        return Duration.ofMillis(number("default.api.timeout.ms", 0));
    }

    public long number(String name, long otherwise) {
        try {
            return Long.parseLong(given.getOrDefault(name, otherwise).toString().strip());
        } catch (NumberFormatException e) {
            throw ErrorCode.BAD_ARGUMENT.error("the Kafka client property " + name + " is not a number");
        }
    }

    /** A consumer, in no group, of records that are known to be committed. */
    public KafkaConsumer<byte[], byte[]> consumer() {
        return consumer("read_committed", SHORT_FETCH_MILLIS);
    }

    /** A consumer that waits for records to be committed. The broker holds its fetch, and answers as soon as one is. */
    KafkaConsumer<byte[], byte[]> waitingConsumer() {
        return consumer("read_committed", Math.min(LONG_FETCH_MILLIS, number("request.timeout.ms", 0) / 2));
    }

    /**
     * The offset after a partition's last record, including records of open transactions. A read_committed consumer is
     * not told that.
     */
    long writtenEnd(TopicPartition partition) {
        KafkaConsumer<byte[], byte[]> consumer = consumer("read_uncommitted", SHORT_FETCH_MILLIS);
        try {
            return requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
        } finally {
            close(consumer);
        }
    }

    private KafkaConsumer<byte[], byte[]> consumer(String isolation, long fetchWaitMillis) {
        Map<String, Object> settings = settings(
                Map.of("fetch.max.wait.ms", Long.toString(fetchWaitMillis), "fetch.max.bytes", "8388608"),
                Map.of(
                        "isolation.level", isolation,
                        "enable.auto.commit", "false",
                        "auto.offset.reset", "earliest",
                        "allow.auto.create.topics", "false"));
        settings.keySet().removeIf(name -> name.startsWith("group."));
        return create(() -> new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
    }

    /** Refuses wrong properties without Kafka's own words, which can quote a part of a login. */
    public static <T> T create(Supplier<T> constructor) {
        try {
            return constructor.get();
        } catch (KafkaException e) {
            Throwable root = e;
            while (root.getCause() != null) {
                root = root.getCause();
            }
            String message = root instanceof ConfigException ? String.valueOf(root.getMessage()) : "";
            if (message.startsWith("No resolvable bootstrap urls")) {
                throw new KafkaException("no broker's name can be resolved");
            }
            throw ErrorCode.BAD_ARGUMENT.error("the Kafka client properties are refused: "
                    + (message.isEmpty()
                            ? "check those of SASL and TLS (" + root.getClass().getSimpleName() + ")"
                            : message.replaceFirst("(?s)^Invalid value .* for configuration", "a wrong value of")));
        }
    }

    /** Closes at once, also on a thread that is interrupted. */
    @SuppressWarnings("deprecation") // Its successor came with kafka-clients 4.1, and applications may bring 3.9.
    public static void close(KafkaConsumer<?, ?> consumer) {
        boolean isInterrupted = Thread.interrupted();
        consumer.close(Duration.ZERO);
        if (isInterrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
