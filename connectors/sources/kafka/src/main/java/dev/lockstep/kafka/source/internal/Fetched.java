package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.Envelope;
import dev.lockstep.debezium.json.internal.RecordSink;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import org.apache.kafka.common.TopicPartition;

/** A record that has been fetched, and waits to be passed on in commit order. */
final class Fetched {
    /** Roughly what the objects around a value take. */
    private static final int OVERHEAD_BYTES = 400;

    private final TopicPartition partition;
    private final long offset;
    private final byte[] value;
    private final Envelope envelope;

    Fetched(TopicPartition partition, long offset, byte[] value, Envelope envelope) {
        this.partition = partition;
        this.offset = offset;
        this.value = value;
        this.envelope = envelope;
    }

    long offset() {
        return offset;
    }

    Envelope envelope() {
        return envelope;
    }

    byte[] value() {
        return value;
    }

    long bytes() {
        return value.length + (long) OVERHEAD_BYTES;
    }

    void passTo(RecordSink sink) {
        try {
            sink.announce(envelope, partition.topic(), partition.partition(), offset);
            if (envelope.kind() == Envelope.Kind.SNAPSHOT_ROW) {
                sink.snapshotRow(value);
            } else {
                sink.change(value);
            }
        } catch (LockstepException e) {
            throw blame(e);
        }
    }

    LockstepException blame(LockstepException error) {
        return blame(error, partition, offset);
    }

    /** Adds a record's partition and offset to an error, unless that is an error of the store itself. */
    static LockstepException blame(LockstepException error, TopicPartition partition, long offset) {
        return isOfRecords(error) ? error.with(Fact.FILE, partition + " at offset " + offset) : error;
    }

    static boolean isOfRecords(LockstepException error) {
        return error.code().facts().contains(Fact.LINE) || error.code() == ErrorCode.CONNECTOR_SETUP;
    }
}
