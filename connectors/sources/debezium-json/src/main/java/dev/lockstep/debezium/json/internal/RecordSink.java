package dev.lockstep.debezium.json.internal;

import java.time.Instant;

/** Takes the values of records that are already in order, and decodes them into the engine's rows. */
public interface RecordSink {
    /** Names the record whose value comes next. */
    default void announce(Envelope envelope, String topic, int partition, long offset) {}

    void snapshotRow(byte[] value);

    void change(byte[] value);

    /** The decoder's state after the records so far, which a position keeps for the next run. */
    String memo();

    /** Ends the open snapshot. */
    void commitSnapshot(Instant time, String position);
}
