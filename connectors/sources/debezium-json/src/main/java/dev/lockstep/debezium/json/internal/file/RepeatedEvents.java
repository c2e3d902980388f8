package dev.lockstep.debezium.json.internal.file;

import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.event.SourceBlock;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rules of {@link RedeliveryFilter} for events without BEGIN and END. Events are ordered by a segment of the log and a place in
 * it. In MySQL those are the binlog file and the row's position, and in PostgreSQL the previous commit and the LSN.
 */
final class RepeatedEvents {
    private static final int ROW_BITS = 24;

    private final RedeliveryFilter filter;
    private @Nullable String lastId;
    private long lastSegment;
    private long lastPlace;

    /** How many events in a row had the last place, as those of a COPY or of a change of key do. */
    private long eventsAtLastPlace;

    private long stillToCome;

    RepeatedEvents(RedeliveryFilter filter) {
        this.filter = filter;
    }

    /** Notes that the last event ended its transaction, so that any further event at its place is a repeat. */
    void endTransaction() {
        eventsAtLastPlace = lastId == null ? eventsAtLastPlace : Integer.MAX_VALUE;
    }

    boolean hasPassed(DebeziumEvent statement) {
        return isEarlierInBinlog(statement.origin()) && filter.isNoLater(statement);
    }

    private boolean isEarlierInBinlog(SourceBlock origin) {
        long file = origin.binlogFile();
        return file < lastSegment || (file == lastSegment && placeInBinlog(origin) < lastPlace);
    }

    private static long placeInBinlog(SourceBlock origin) {
        return origin.binlogPosition() << ROW_BITS | origin.binlogRow();
    }

    boolean isRepeat(DebeziumEvent event) {
        SourceBlock origin = event.origin();
        if (event.operation() == DebeziumEvent.Operation.MESSAGE) {
            return filter.isBehind();
        }
        String id = origin.transaction();
        boolean isSameTransaction = Objects.equals(id, lastId);
        long segment;
        long place;
        boolean isEarlier;
        if (origin.isBinlog()) {
            segment = origin.binlogFile();
            place = placeInBinlog(origin);
            isEarlier = isEarlierInBinlog(origin);
        } else {
            segment = isSameTransaction ? lastSegment : origin.previousCommit();
            place = origin.lsn();
            isEarlier = isSameTransaction
                    ? (id != null && place < lastPlace)
                    : (segment < lastSegment && place < lastSegment);
        }
        if (isEarlier && place != 0 && filter.isNoLater(event)) {
            stillToCome = eventsAtLastPlace;
            return filter.repeats(true);
        }
        boolean isAtLast = isSameTransaction && segment == lastSegment && place == lastPlace;
        // A TRUNCATE of MySQL's can come both as an event and as a schema change.
        boolean isSameTruncate =
                origin.isBinlog() && place != 0 && event.operation() == DebeziumEvent.Operation.TRUNCATE;
        if (isAtLast && (stillToCome > 0 || isSameTruncate)) {
            stillToCome--;
            return filter.repeats(false);
        }
        filter.requireCaughtUp();
        eventsAtLastPlace = isAtLast ? eventsAtLastPlace + 1 : 1;
        stillToCome = 0;
        lastId = id;
        lastSegment = segment;
        lastPlace = place;
        return false;
    }
}
