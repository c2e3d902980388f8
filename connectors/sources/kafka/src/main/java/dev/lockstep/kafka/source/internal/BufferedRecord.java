package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.capture.RecordSink;
import dev.lockstep.debezium.json.internal.event.RecordHeader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import org.apache.kafka.common.TopicPartition;

/** A record that has been fetched, and waits to be passed on in commit order. */
final class BufferedRecord {
    /** Roughly what the objects around a value take. */
    private static final int OVERHEAD_BYTES = 400;

    private final TopicPartition partition;
    private final long offset;
    private final byte[] value;
    private final RecordHeader header;

    BufferedRecord(TopicPartition partition, long offset, byte[] value, RecordHeader header) {
        this.partition = partition;
        this.offset = offset;
        this.value = value;
        this.header = header;
    }

    long offset() {
        return offset;
    }

    RecordHeader header() {
        return header;
    }

    byte[] value() {
        return value;
    }

    long bytes() {
        return value.length + (long) OVERHEAD_BYTES;
    }

    void passTo(RecordSink sink) {
        try {
            sink.announce(header, partition.topic(), partition.partition(), offset);
            if (header.kind() == RecordHeader.Kind.SNAPSHOT_ROW) {
                sink.snapshotRow(value);
            } else {
                sink.change(value);
            }
        } catch (LockstepException e) {
            throw withPlace(e);
        }
    }

    LockstepException withPlace(LockstepException error) {
        return withPlace(error, partition, offset);
    }

    /** Adds a record's partition and offset to an error, unless that is an error of the store itself. */
    static LockstepException withPlace(LockstepException error, TopicPartition partition, long offset) {
        return isOfRecords(error) ? error.with(Fact.FILE, partition + " at offset " + offset) : error;
    }

    static boolean isOfRecords(LockstepException error) {
        return error.code().facts().contains(Fact.LINE) || error.code() == ErrorCode.CONNECTOR_SETUP;
    }
}
