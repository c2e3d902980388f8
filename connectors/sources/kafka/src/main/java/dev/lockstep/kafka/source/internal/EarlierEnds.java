package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.event.RecordHeader;
import dev.lockstep.debezium.json.internal.event.RecordParser;
import dev.lockstep.kafka.consumer.internal.read.KafkaClients;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Searches the transaction topic backwards for the END of a transaction that seems to be a repeat. If it has no END there, it
 * was never applied. A search happens only after a connector's restart, and goes only as far back as the connector went.
 */
final class EarlierEnds {
    private static final long OFFSETS_PER_READ = 20_000;
    private static final int MAX_TRANSACTIONS = 500_000;

    private final RecordParser parser = new RecordParser();
    private final BrokerAccess brokers;

    /** The transactions of the ENDs between two offsets. */
    private Set<String> seen = new HashSet<>();

    private long from;
    private long to;
    private long lowestCommit = Long.MAX_VALUE;

    /** Whether retention or memory has ended the search before the topic's start. */
    private boolean isExhausted;

    EarlierEnds(BrokerAccess brokers) {
        this.brokers = brokers;
    }

    /** Whether the record's transaction provably has no END before the buffer's next record. */
    boolean lacksEndOf(RecordHeader record, PartitionBuffer markers) {
        String transaction = String.valueOf(record.transaction());
        if (seen.contains(transaction) || (isExhausted && record.lsn() <= lowestCommit)) {
            return false;
        }
        TopicPartition partition = markers.partition();
        KafkaConsumer<byte[], byte[]> consumer = brokers.newConsumer();
        try {
            consumer.assign(List.of(partition));
            long first = brokers.ask(time -> consumer.beginningOffsets(List.of(partition), time))
                    .getOrDefault(partition, 0L);
            if (seen.isEmpty()) {
                from = markers.offset();
            } else {
                read(consumer, partition, Math.max(first, to), markers.offset());
            }
            to = markers.offset();
            while (!seen.contains(transaction) && from > first && seen.size() < MAX_TRANSACTIONS) {
                long start = Math.max(first, from - OFFSETS_PER_READ);
                read(consumer, partition, start, from);
                from = start;
            }
            isExhausted = from > 0 && (from <= first || seen.size() >= MAX_TRANSACTIONS);
            // Retention may have removed the END of a transaction from before all that were seen.
            return !seen.contains(transaction) && (from == 0 || record.lsn() > lowestCommit);
        } finally {
            KafkaClients.close(consumer);
        }
    }

    private void read(KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition, long start, long end) {
        consumer.seek(partition, start);
        while (brokers.ask(time -> consumer.position(partition, time)) < end) {
            for (ConsumerRecord<byte[], byte[]> each : consumer.poll(MissingEventTimer.POLL)) {
                RecordHeader marker = each.offset() < end ? parser.headerOf(each.value()) : null;
                if (marker != null && marker.kind() == RecordHeader.Kind.END) {
                    seen.add(String.valueOf(marker.transaction()));
                    lowestCommit = Math.min(lowestCommit, marker.lsn());
                }
            }
        }
    }

    /** Frees the memory once the connector has caught up. */
    void forget() {
        seen = seen.isEmpty() ? seen : new HashSet<>();
        lowestCommit = Long.MAX_VALUE;
        isExhausted = false;
    }
}
