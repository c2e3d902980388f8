package dev.lockstep.debezium.json.internal;

import dev.lockstep.debezium.json.internal.Event.Operation;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rules of {@link Redelivery} for events between BEGIN and END. The last END marks how far the input has been read.
 *
 * <p>Where PostgreSQL's ids have no LSN, the last transaction's {@link Landmark} marks that instead. Only a transaction's
 * events then show whether it is new, so one without events is dropped.
 */
final class RepeatedTransactions {
    private final Redelivery replay;
    private final GtidSet gtids = new GtidSet();

    /** The GTIDs of the statements since the last commit. One statement can come as several records. */
    private final Set<Long> statements = new HashSet<>();

    private String lastId = "";
    private long lastLsn;
    private long lastBinlogCommit;
    private @Nullable String openId;
    private long openOrder;
    private @Nullable Landmark openLandmark;
    private @Nullable Landmark landmark;

    /**
     * A BEGIN that may be a repeat. PostgreSQL's has the LSN of the first change, which even in a new transaction can lie
     * before the last commit.
     */
    private @Nullable String doubtfulBegin;

    RepeatedTransactions(Redelivery replay) {
        this.replay = replay;
    }

    boolean isRepeat(Event event) {
        String id = event.markedTransaction();
        if (id == null) {
            boolean isLone =
                    event.operation() == Operation.TRUNCATE && event.origin().isBinlog();
            return isLone ? loneTruncate(event) : replay.isBehind();
        }
        if (event.operation() == Operation.BEGIN) {
            return begin(event, id);
        }
        return event.operation() == Operation.END ? end(event, id) : change(event, id);
    }

    @Nullable
    String takeDelayedBegin() {
        String id = doubtfulBegin;
        doubtfulBegin = null;
        if (id != null && !id.equals(lastId)) {
            openId = id;
        }
        return id;
    }

    @Nullable
    Landmark landmark() {
        return landmark;
    }

    String gtids() {
        return gtids.text();
    }

    /** Takes the GTIDs of a position. One that was stored without them stands for all GTIDs up to its last. */
    void restore(String stored) {
        if (stored.isEmpty() && BinlogCommits.isGtid(lastBinlogCommit)) {
            gtids.add(BinlogCommits.firstOfSeries(lastBinlogCommit), lastBinlogCommit);
        }
        gtids.addAll(GtidSet.parse(stored));
    }

    private void commitInBinlog(long number) {
        lastBinlogCommit = number;
        if (BinlogCommits.isGtid(number)) {
            statements.forEach(gtids::add);
            statements.clear();
            gtids.add(number);
        }
    }

    void reach(Landmark last) {
        landmark = last;
        lastLsn = last.previousCommit();
    }

    private boolean begin(Event event, String id) {
        doubtfulBegin = null;
        if (id.equals(lastId) || isEarlierInBinlog(event, id)) {
            return replay.repeats(true);
        }
        if (isEarlierMarker(event) || lacksPlace(event)) {
            doubtfulBegin = id;
            return true;
        }
        replay.requireCaughtUp();
        openId = id;
        openOrder = 0;
        return false;
    }

    private boolean end(Event event, String id) {
        boolean isOpen = id.equals(openId);
        if (id.equals(lastId) || isEarlierInBinlog(event, id) || (!isOpen && isEarlierMarker(event))) {
            doubtfulBegin = null;
            return replay.repeats(!id.equals(lastId));
        }
        if (!isOpen && lacksPlace(event) && (event.eventCount() == 0 || !id.equals(doubtfulBegin))) {
            doubtfulBegin = null;
            return event.eventCount() == 0 || replay.repeats(true);
        }
        replay.requireCaughtUp();
        lastId = id;
        lastLsn = event.markedLsn();
        commitInBinlog(lastLsn == 0 ? BinlogCommits.numberOf(id) : 0);
        if (lastLsn != 0 || (lastBinlogCommit != 0 && event.micros() != 0)) {
            landmark = null;
        } else if (openLandmark != null) {
            reach(openLandmark);
        }
        openId = null;
        openLandmark = null;
        return false;
    }

    private boolean change(Event event, String id) {
        long order = event.totalOrder();
        if (id.equals(openId) && doubtfulBegin == null) {
            // A connector that stores an offset for each record goes on in the middle, with no BEGIN.
            if (order > 0 && order <= openOrder && openOrder > 1) {
                return true;
            }
        } else if (id.equals(lastId) || isEarlierInBinlog(event, id) || isEarlierChange(event)) {
            doubtfulBegin = null;
            return replay.repeats(true);
        }
        replay.requireCaughtUp();
        openOrder = order;
        if (openLandmark == null
                && (event.origin().hasSequence() || event.origin().isBinlog())) {
            openLandmark = new Landmark(event.origin().previousCommit(), event.micros());
        }
        return false;
    }

    /** MySQL sends no BEGIN or END around a TRUNCATE, which commits by itself. */
    private boolean loneTruncate(Event event) {
        String gtid = event.origin().transaction();
        long number = BinlogCommits.numberOfLone(event.origin());
        if (isInBinlogUpToLast(event, number)) {
            return replay.repeats(number != lastBinlogCommit);
        }
        replay.requireCaughtUp();
        lastId = gtid == null ? "" : gtid;
        commitInBinlog(number);
        return false;
    }

    boolean hasPassed(Event statement) {
        long number = BinlogCommits.numberOfLone(statement.origin());
        if (BinlogCommits.isGtid(number)) {
            statements.add(number);
        }
        return isInBinlogUpToLast(statement, number);
    }

    private boolean isEarlierInBinlog(Event event, String id) {
        return lastBinlogCommit != 0 && isInBinlogUpToLast(event, BinlogCommits.numberOf(id));
    }

    private boolean isInBinlogUpToLast(Event event, long number) {
        boolean isTaken = BinlogCommits.isGtid(number)
                ? gtids.contains(number)
                : number != 0 && number <= lastBinlogCommit && BinlogCommits.areOfOneSeries(number, lastBinlogCommit);
        return isTaken && replay.isNoLater(event);
    }

    private boolean lacksPlace(Event marker) {
        return landmark != null && lastBinlogCommit == 0 && marker.markedLsn() == 0;
    }

    private boolean isEarlierMarker(Event marker) {
        long lsn = marker.markedLsn();
        return lsn != 0 && lsn < lastLsn && marker.micros() != 0 && replay.isNoLater(marker);
    }

    private boolean isEarlierChange(Event event) {
        Origin origin = event.origin();
        return origin.hasSequence()
                && origin.previousCommit() < lastLsn
                && origin.lsn() < lastLsn
                && replay.isNoLater(event);
    }
}
