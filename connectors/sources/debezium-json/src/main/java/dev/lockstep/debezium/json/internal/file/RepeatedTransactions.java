package dev.lockstep.debezium.json.internal.file;

import dev.lockstep.debezium.json.internal.event.BinlogCommits;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent.Operation;
import dev.lockstep.debezium.json.internal.event.GtidSet;
import dev.lockstep.debezium.json.internal.event.SourceBlock;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rules of {@link RedeliveryFilter} for events between BEGIN and END. The last END marks how far the input has been read.
 *
 * <p>Where PostgreSQL's ids have no LSN, the last transaction's {@link TransactionPlace} marks that instead. Only a transaction's
 * events then show whether it is new, so one without events is dropped.
 */
final class RepeatedTransactions {
    private final RedeliveryFilter filter;
    private final GtidSet gtids = new GtidSet();

    /** The GTIDs of the statements since the last commit. One statement can come as several records. */
    private final Set<Long> statements = new HashSet<>();

    private String lastId = "";
    private long lastLsn;
    private long lastBinlogCommit;
    private @Nullable String openId;
    private long openOrder;
    private @Nullable TransactionPlace openPlace;
    private @Nullable TransactionPlace transactionPlace;

    /**
     * A BEGIN that may be a repeat. PostgreSQL's has the LSN of the first change, which even in a new transaction can lie
     * before the last commit.
     */
    private @Nullable String undecidedBegin;

    RepeatedTransactions(RedeliveryFilter filter) {
        this.filter = filter;
    }

    boolean isRepeat(DebeziumEvent event) {
        String id = event.markedTransaction();
        if (id == null) {
            boolean isAutocommit =
                    event.operation() == Operation.TRUNCATE && event.origin().isBinlog();
            return isAutocommit ? autocommitTruncate(event) : filter.isBehind();
        }
        if (event.operation() == Operation.BEGIN) {
            return begin(event, id);
        }
        return event.operation() == Operation.END ? end(event, id) : change(event, id);
    }

    @Nullable
    String takeDelayedBegin() {
        String id = undecidedBegin;
        undecidedBegin = null;
        if (id != null && !id.equals(lastId)) {
            openId = id;
        }
        return id;
    }

    @Nullable
    TransactionPlace transactionPlace() {
        return transactionPlace;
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

    void reach(TransactionPlace last) {
        transactionPlace = last;
        lastLsn = last.previousCommit();
    }

    private boolean begin(DebeziumEvent event, String id) {
        undecidedBegin = null;
        if (id.equals(lastId) || isEarlierInBinlog(event, id)) {
            return filter.repeats(true);
        }
        if (isEarlierMarker(event) || lacksPlace(event)) {
            undecidedBegin = id;
            return true;
        }
        filter.requireCaughtUp();
        openId = id;
        openOrder = 0;
        return false;
    }

    private boolean end(DebeziumEvent event, String id) {
        boolean isOpen = id.equals(openId);
        if (id.equals(lastId) || isEarlierInBinlog(event, id) || (!isOpen && isEarlierMarker(event))) {
            undecidedBegin = null;
            return filter.repeats(!id.equals(lastId));
        }
        if (!isOpen && lacksPlace(event) && (event.eventCount() == 0 || !id.equals(undecidedBegin))) {
            undecidedBegin = null;
            return event.eventCount() == 0 || filter.repeats(true);
        }
        filter.requireCaughtUp();
        lastId = id;
        lastLsn = event.markedLsn();
        commitInBinlog(lastLsn == 0 ? BinlogCommits.numberOf(id) : 0);
        if (lastLsn != 0 || (lastBinlogCommit != 0 && event.micros() != 0)) {
            transactionPlace = null;
        } else if (openPlace != null) {
            reach(openPlace);
        }
        openId = null;
        openPlace = null;
        return false;
    }

    private boolean change(DebeziumEvent event, String id) {
        long order = event.totalOrder();
        if (id.equals(openId) && undecidedBegin == null) {
            // A connector that stores an offset for each record goes on in the middle, with no BEGIN.
            if (order > 0 && order <= openOrder && openOrder > 1) {
                return true;
            }
        } else if (id.equals(lastId) || isEarlierInBinlog(event, id) || isEarlierChange(event)) {
            undecidedBegin = null;
            return filter.repeats(true);
        }
        filter.requireCaughtUp();
        openOrder = order;
        if (openPlace == null && (event.origin().hasSequence() || event.origin().isBinlog())) {
            openPlace = new TransactionPlace(event.origin().previousCommit(), event.micros());
        }
        return false;
    }

    /** MySQL sends no BEGIN or END around a TRUNCATE, which commits by itself. */
    private boolean autocommitTruncate(DebeziumEvent event) {
        String gtid = event.origin().transaction();
        long number = BinlogCommits.numberOfAutocommit(event.origin());
        if (isInBinlogUpToLast(event, number)) {
            return filter.repeats(number != lastBinlogCommit);
        }
        filter.requireCaughtUp();
        lastId = gtid == null ? "" : gtid;
        commitInBinlog(number);
        return false;
    }

    boolean hasPassed(DebeziumEvent statement) {
        long number = BinlogCommits.numberOfAutocommit(statement.origin());
        if (BinlogCommits.isGtid(number)) {
            statements.add(number);
        }
        return isInBinlogUpToLast(statement, number);
    }

    private boolean isEarlierInBinlog(DebeziumEvent event, String id) {
        return lastBinlogCommit != 0 && isInBinlogUpToLast(event, BinlogCommits.numberOf(id));
    }

    private boolean isInBinlogUpToLast(DebeziumEvent event, long number) {
        boolean isTaken = BinlogCommits.isGtid(number)
                ? gtids.contains(number)
                : number != 0 && number <= lastBinlogCommit && BinlogCommits.areOfOneSeries(number, lastBinlogCommit);
        return isTaken && filter.isNoLater(event);
    }

    private boolean lacksPlace(DebeziumEvent marker) {
        return transactionPlace != null && lastBinlogCommit == 0 && marker.markedLsn() == 0;
    }

    private boolean isEarlierMarker(DebeziumEvent marker) {
        long lsn = marker.markedLsn();
        return lsn != 0 && lsn < lastLsn && marker.micros() != 0 && filter.isNoLater(marker);
    }

    private boolean isEarlierChange(DebeziumEvent event) {
        SourceBlock origin = event.origin();
        return origin.hasSequence()
                && origin.previousCommit() < lastLsn
                && origin.lsn() < lastLsn
                && filter.isNoLater(event);
    }
}
