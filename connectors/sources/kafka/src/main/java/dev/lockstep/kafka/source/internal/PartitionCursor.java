package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.event.RecordHeader;
import java.util.stream.Stream;

/**
 * The offset at which the reading of a partition goes on. Without transaction metadata, it also has the numbers of the last
 * event applied from there, since nothing else would show that an event is a repeat.
 *
 * @param repeats how many events in a row had those numbers, or 0 if it names no event
 */
record PartitionCursor(long offset, long previousCommit, long lsn, long repeats) {
    static final PartitionCursor START = at(0);

    static PartitionCursor at(long offset) {
        return new PartitionCursor(offset, 0, 0, 0);
    }

    static PartitionCursor parse(String text) {
        long[] parts = Stream.of(text.split("/", -1)).mapToLong(Long::parseLong).toArray();
        return parts.length == 1 ? at(parts[0]) : new PartitionCursor(parts[0], parts[1], parts[2], parts[3]);
    }

    String text() {
        return repeats == 0 ? Long.toString(offset) : offset + "/" + previousCommit + '/' + lsn + '/' + repeats;
    }

    PartitionCursor movedTo(long newOffset) {
        return new PartitionCursor(newOffset, previousCommit, lsn, repeats);
    }

    /** Negative if the event lies before the one that is named here. */
    int placeOf(RecordHeader event) {
        int byCommit = Long.compare(event.previousCommit(), previousCommit);
        return byCommit != 0 ? byCommit : Long.compare(event.lsn(), lsn);
    }
}
