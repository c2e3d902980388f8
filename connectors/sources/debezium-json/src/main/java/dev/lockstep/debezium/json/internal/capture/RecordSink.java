package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.debezium.json.internal.event.RecordHeader;
import java.time.Instant;

/** Takes the values of records that are already in order, and decodes them into the engine's rows. */
public interface RecordSink {
    /** Names the record whose value comes next. */
    default void announce(RecordHeader envelope, String topic, int partition, long offset) {}

    void snapshotRow(byte[] value);

    void change(byte[] value);

    /** The decoder's state after the records so far, which a position keeps for the next run. */
    String decoderState();

    /** Ends the open snapshot. */
    void commitSnapshot(Instant time, String position);
}
