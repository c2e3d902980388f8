package dev.lockstep.kafka.internal;

import dev.lockstep.kafka.consumer.internal.read.KafkaClients;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** A producer whose transactions begin with their first record, and know their age. */
final class TransactionalProducer implements AutoCloseable {
    /** Nobody else writes to these topics, so a long timeout holds up no consumer and lets few revisions be split. */
    private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);

    private static final long DEFAULT_LARGEST_RECORD = 8 << 20;

    private final KafkaProducer<byte[], byte[]> producer;
    private final LongSupplier nanoTime;
    private final Duration timeout;
    private final AtomicReference<@Nullable String> oversizedTopic = new AtomicReference<>();
    private boolean isOpen;
    private long begunAt;

    TransactionalProducer(KafkaSinkConnector destination) {
        KafkaClients clients = destination.clients();
        nanoTime = destination.nanoTime();
        timeout = Duration.ofMillis(clients.number("transaction.timeout.ms", DEFAULT_TIMEOUT.toMillis()));
        Map<String, Object> settings = clients.settings(
                Map.of(
                        "transactional.id", "lockstep-" + destination.address().prefix(),
                        "transaction.timeout.ms", Long.toString(timeout.toMillis()),
                        "max.request.size", Long.toString(largestRecord(clients)),
                        "max.block.ms", Long.toString(clients.patience().toMillis()),
                        "delivery.timeout.ms",
                                Long.toString(clients.patience().multipliedBy(2).toMillis()),
                        "compression.type", "lz4",
                        "batch.size", "131072"),
                Map.of("enable.idempotence", "true", "acks", "all"));
        producer = KafkaClients.create(
                () -> new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    static long largestRecord(KafkaClients clients) {
        return clients.number("max.request.size", DEFAULT_LARGEST_RECORD);
    }

    /** Ends whatever an earlier publisher has left open, and refuses it from now on. */
    void fence() {
        producer.initTransactions();
    }

    Future<RecordMetadata> send(String topic, int partition, byte[] key, byte @Nullable [] value) {
        return send(new ProducerRecord<>(topic, partition, key, value), offset -> {});
    }

    /** Tells a record's offset once it is stored, which is before any commit of it. The commit fails if the record does. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void send(String topic, int partition, byte[] key, byte[] value, LongConsumer onStored) {
        send(new ProducerRecord<>(topic, partition, key, value), onStored);
    }

    private Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, LongConsumer onStored) {
        if (!isOpen) {
            producer.beginTransaction();
            begunAt = nanoTime.getAsLong();
            isOpen = true;
        }
        String topic = record.topic();
        Future<RecordMetadata> sent = producer.send(record, (stored, failure) -> {
            if (failure == null) {
                onStored.accept(stored.offset());
            } else if (KafkaSinkErrors.isOversize(failure)) {
                // The records that are dropped with it get the same error, later.
                oversizedTopic.compareAndSet(null, topic);
            }
        });
        if (sent.isDone()) {
            KafkaSinkErrors.await(sent);
        }
        return sent;
    }

    /** The topic that has refused a record as too large. */
    Optional<String> oversizedTopic() {
        return Optional.ofNullable(oversizedTopic.get());
    }

    void flush() {
        producer.flush();
    }

    void commit() {
        if (isOpen) {
            producer.commitTransaction();
            isOpen = false;
        }
    }

    /** Whether the open transaction is older than this part of its timeout. */
    boolean hasUsed(double part) {
        return isOpen && nanoTime.getAsLong() - begunAt > part * (double) timeout.toNanos();
    }

    /** Any thread may call it, which fails the calls that are blocked. */
    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
