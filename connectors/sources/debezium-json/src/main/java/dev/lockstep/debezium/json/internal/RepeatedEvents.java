package dev.lockstep.debezium.json.internal;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rules of {@link Redelivery} for events without BEGIN and END. Events are ordered by a segment of the log and a place in
 * it. In MySQL those are the binlog file and the row's position, and in PostgreSQL the previous commit and the LSN.
 */
final class RepeatedEvents {
    private static final int ROW_BITS = 24;

    private final Redelivery replay;
    private @Nullable String lastId;
    private long lastStretch;
    private long lastPlace;

    /** How many events in a row had the last place, as those of a COPY or of a change of key do. */
    private long sharing;

    private long stillToCome;

    RepeatedEvents(Redelivery replay) {
        this.replay = replay;
    }

    /** Notes that the last event ended its transaction, so that any further event at its place is a repeat. */
    void endTransaction() {
        sharing = lastId == null ? sharing : Integer.MAX_VALUE;
    }

    boolean hasPassed(Event statement) {
        return isEarlierInBinlog(statement.origin()) && replay.isNoLater(statement);
    }

    private boolean isEarlierInBinlog(Origin origin) {
        long file = origin.binlogFile();
        return file < lastStretch || (file == lastStretch && placeInBinlog(origin) < lastPlace);
    }

    private static long placeInBinlog(Origin origin) {
        return origin.binlogPosition() << ROW_BITS | origin.binlogRow();
    }

    boolean isRepeat(Event event) {
        Origin origin = event.origin();
        if (event.operation() == Event.Operation.MESSAGE) {
            return replay.isBehind();
        }
        String id = origin.transaction();
        boolean isSameTransaction = Objects.equals(id, lastId);
        long stretch;
        long place;
        boolean isEarlier;
        if (origin.isBinlog()) {
            stretch = origin.binlogFile();
            place = placeInBinlog(origin);
            isEarlier = isEarlierInBinlog(origin);
        } else {
            stretch = isSameTransaction ? lastStretch : origin.previousCommit();
            place = origin.lsn();
            isEarlier = isSameTransaction
                    ? (id != null && place < lastPlace)
                    : (stretch < lastStretch && place < lastStretch);
        }
        if (isEarlier && place != 0 && replay.isNoLater(event)) {
            stillToCome = sharing;
            return replay.repeats(true);
        }
        boolean isAtLast = isSameTransaction && stretch == lastStretch && place == lastPlace;
        // A TRUNCATE of MySQL's can come both as an event and as a schema change.
        boolean isSameTruncate = origin.isBinlog() && place != 0 && event.operation() == Event.Operation.TRUNCATE;
        if (isAtLast && (stillToCome > 0 || isSameTruncate)) {
            stillToCome--;
            return replay.repeats(false);
        }
        replay.requireCaughtUp();
        sharing = isAtLast ? sharing + 1 : 1;
        stillToCome = 0;
        lastId = id;
        lastStretch = stretch;
        lastPlace = place;
        return false;
    }
}
