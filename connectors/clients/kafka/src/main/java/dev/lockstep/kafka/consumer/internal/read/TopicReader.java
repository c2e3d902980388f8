package dev.lockstep.kafka.consumer.internal.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the partitions of one topic, each at its own pace and up to exact offsets. It holds at most one poll's records for
 * each. The consumer is borrowed, and serves no other reader meanwhile.
 */
public final class TopicReader {
    private static final Duration POLL = Duration.ofMillis(100);
    /** After so long without a record, the brokers are asked why. */
    private static final Duration STALL = Duration.ofSeconds(1);

    /** The records are there, but an open transaction before them keeps them from being read for now. */
    static final class Undecided extends TimeoutException {
        private static final long serialVersionUID = 1;

        Undecided(TopicPartition place) {
            super("an open Kafka transaction hides records of " + place);
        }
    }

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final KafkaConsumer<byte[], byte[]> lookups;
    private final String topic;
    private final KafkaClients clients;
    private final Map<TopicPartition, Deque<ConsumerRecord<byte[], byte[]>>> fetched = new HashMap<>();

    public TopicReader(KafkaConsumer<byte[], byte[]> consumer, String topic, KafkaClients clients) {
        this(consumer, consumer, topic, clients);
    }

    /** @param lookups asks for partitions and end offsets, so that those requests do not wait behind a long fetch */
    TopicReader(
            KafkaConsumer<byte[], byte[]> consumer,
            KafkaConsumer<byte[], byte[]> lookups,
            String topic,
            KafkaClients clients) {
        this.consumer = consumer;
        this.lookups = lookups;
        this.topic = topic;
        this.clients = clients;
    }

    boolean exists() {
        return !fetched.isEmpty() || !lookups.partitionsFor(topic).isEmpty();
    }

    /** For each of the first partitions, the offset before which every transaction is decided. */
    public List<Long> ends(int partitions) {
        List<TopicPartition> all = IntStream.range(0, partitions)
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList();
        return all.stream().map(lookups.endOffsets(all)::get).toList();
    }

    void seek(int partition, long offset) {
        TopicPartition place = new TopicPartition(topic, partition);
        if (fetched.put(place, new ArrayDeque<>()) == null) {
            consumer.assign(fetched.keySet());
        }
        consumer.seek(place, offset);
    }

    /** The next record of a partition that has been sought, or null if none lies before {@code end}. */
    @Nullable
    ConsumerRecord<byte[], byte[]> next(int partition, long end) {
        TopicPartition place = new TopicPartition(topic, partition);
        Deque<ConsumerRecord<byte[], byte[]>> records = requireNonNull(fetched.get(place));
        long reached = -1;
        long reachedAt = 0;
        for (long position; records.isEmpty() && (position = consumer.position(place)) < end; poll(POLL)) {
            if (position != reached) {
                reached = position;
                reachedAt = System.nanoTime();
            } else if (System.nanoTime() - reachedAt > STALL.toNanos()) {
                long decided = ends(partition + 1).get(partition);
                if (decided < end && clients.writtenEnd(place) < end) {
                    // The topic has been cut short or made anew, which the caller's checks then show.
                    return null;
                } else if (decided <= position) {
                    throw new Undecided(place);
                } else if (System.nanoTime() - reachedAt > clients.patience().toNanos()) {
                    throw new TimeoutException("no records come from " + place);
                }
            }
        }
        return records.isEmpty() || records.element().offset() >= end ? null : records.remove();
    }

    /** Whether there are records that need no request. */
    boolean hasFetched() {
        return fetched.values().stream().anyMatch(records -> !records.isEmpty());
    }

    /** Returns once there are new records, or after the wait. */
    void poll(Duration wait) {
        fetched.forEach((place, records) -> {
            if (records.isEmpty()) {
                consumer.resume(List.of(place));
            } else {
                consumer.pause(List.of(place));
            }
        });
        ConsumerRecords<byte[], byte[]> polled = consumer.poll(wait);
        fetched.forEach((place, records) -> records.addAll(polled.records(place)));
    }

    /** Decodes a record, and reports any failure as a fault of that record. */
    static <T> T decode(ConsumerRecord<byte[], byte[]> record, Function<byte[], T> decoder) {
        try {
            return decoder.apply(record.value());
        } catch (RuntimeException e) {
            LockstepException error =
                    e instanceof LockstepException known && known.code() == ErrorCode.DELTA_TOPIC_REFUSED
                            ? known
                            : ErrorCode.DELTA_TOPIC_REFUSED.error(
                                    "the record at offset %d of partition %d is not one of Lockstep's"
                                            .formatted(record.offset(), record.partition()),
                                    e);
            throw error.with(Fact.TOPIC, record.topic());
        }
    }
}
