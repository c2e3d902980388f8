package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.capture.BatchingWriter;
import dev.lockstep.debezium.json.internal.capture.RecordSink;
import dev.lockstep.debezium.json.internal.event.RecordHeader;
import dev.lockstep.format.error.LockstepException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.TopicPartition;

/** Gives each record a number by which a batch can name it, so that a refused change is traced to its partition and offset. */
final class RecordMarks {
    private static final int OFFSET_BITS = 46;

    private final Map<TopicPartition, Integer> numbers = new HashMap<>();

    /** The thread that writes the batches reads this. */
    private final List<TopicPartition> partitions = new CopyOnWriteArrayList<>();

    /** A sink that passes records on, and marks the changes that they are decoded to. */
    RecordSink marking(RecordSink decoder, BatchingWriter out) {
        return new RecordSink() {
            @Override
            public void announce(RecordHeader header, String topic, int partition, long offset) {
                out.mark(markOf(new TopicPartition(topic, partition), offset));
            }

            @Override
            public void snapshotRow(byte[] value) {
                decoder.snapshotRow(value);
            }

            @Override
            public void change(byte[] value) {
                decoder.change(value);
            }

            @Override
            public String decoderState() {
                return decoder.decoderState();
            }

            @Override
            public void commitSnapshot(Instant time, String position) {
                decoder.commitSnapshot(time, position);
            }
        };
    }

    /** No record has the mark 0. */
    private long markOf(TopicPartition partition, long offset) {
        int number = numbers.computeIfAbsent(partition, unused -> {
            partitions.add(partition);
            return partitions.size();
        });
        return (long) number << OFFSET_BITS | offset;
    }

    void addPlace(LockstepException error, long mark) {
        int number = (int) (mark >>> OFFSET_BITS);
        if (number > 0) {
            BufferedRecord.withPlace(error, partitions.get(number - 1), mark & ((1L << OFFSET_BITS) - 1));
        }
    }
}
