package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.event.RecordHeader;
import dev.lockstep.debezium.json.internal.event.RecordHeader.Kind;
import dev.lockstep.debezium.json.internal.event.RecordParser;
import dev.lockstep.format.error.LockstepException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The records of one partition that have been fetched and are still needed. After an unreadable record it takes no more. */
final class PartitionBuffer {
    private record Key(@Nullable String transaction, String table, long tableOrder) {
        static Key of(RecordHeader event) {
            return new Key(event.transaction(), event.table(), event.tableOrder());
        }
    }

    private final RecordParser parser = new RecordParser();
    private final TopicPartition partition;
    private final Deque<BufferedRecord> records = new ArrayDeque<>();
    private final Map<Key, BufferedRecord> events = new HashMap<>();
    private final Predicate<RecordHeader> keeps;
    private long bytes;
    private boolean isOfBinlog;
    private long nextOffset;
    private @Nullable LockstepException fault;

    /** @param keeps tells the records that matter from those to pass over */
    PartitionBuffer(TopicPartition partition, long offset, Predicate<RecordHeader> keeps) {
        this.keeps = keeps;
        this.partition = partition;
        this.nextOffset = offset;
    }

    TopicPartition partition() {
        return partition;
    }

    void add(List<ConsumerRecord<byte[], byte[]>> fetched) {
        for (ConsumerRecord<byte[], byte[]> each : fetched) {
            try {
                add(each.offset(), each.value());
            } catch (LockstepException e) {
                fault = BufferedRecord.withPlace(e, partition, each.offset());
                nextOffset = each.offset();
                return;
            }
            nextOffset = each.offset() + 1;
        }
    }

    /** Passes offsets that hold no record, unless an unreadable record lies before them. */
    void skipTo(long offset) {
        if (fault == null) {
            nextOffset = offset;
        }
    }

    private void add(long offset, byte[] value) {
        RecordHeader header = parser.headerOf(value);
        isOfBinlog |= header.isBinlog();
        if (header.kind() == Kind.NONE || header.kind() == Kind.MESSAGE || !keeps.test(header)) {
            return;
        }
        BufferedRecord fetched = new BufferedRecord(partition, offset, value, header);
        records.add(fetched);
        bytes += fetched.bytes();
        if (header.tableOrder() > 0) {
            events.putIfAbsent(Key.of(header), fetched);
        }
    }

    @Nullable
    BufferedRecord head() {
        return records.peek();
    }

    /** The values of the CREATE TABLE records with which the buffer starts. */
    List<byte[]> leadingDefinitions() {
        return records.stream()
                .takeWhile(each -> each.header().isDefinition())
                .map(BufferedRecord::value)
                .toList();
    }

    void dropHead() {
        BufferedRecord head = records.remove();
        bytes -= head.bytes();
        events.remove(Key.of(head.header()), head);
    }

    /** Finds an event anywhere in the buffer, because one that a crashed connector sends late can land behind later ones. */
    @Nullable
    BufferedRecord find(@Nullable String transaction, String table, long tableOrder) {
        return events.get(new Key(transaction, table, tableOrder));
    }

    /** The offset of the first record that is still needed. */
    long offset() {
        BufferedRecord head = head();
        return head == null ? nextOffset : head.offset();
    }

    /** Whether the partition's next record has been fetched, even if it is unreadable. */
    boolean hasHead() {
        return !records.isEmpty() || fault != null;
    }

    /** Whether a record has shown the source to be MySQL or MariaDB. */
    boolean isOfBinlog() {
        return isOfBinlog;
    }

    boolean takesMore(long limitBytes) {
        return bytes < limitBytes && fault == null;
    }

    /** Throws the error of an unreadable record, once all records before it have been dropped. */
    void requireReadable() {
        if (fault != null && records.isEmpty()) {
            throw fault;
        }
    }
}
