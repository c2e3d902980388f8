package dev.lockstep.debezium.json.internal.file;

import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent.Operation;
import dev.lockstep.debezium.json.internal.event.GtidSet;
import dev.lockstep.format.error.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * Finds the records that a restarted connector sends again. Such a connector goes back to an earlier record and repeats all
 * from there. Dropping starts when a record lies earlier in the source's log, and ends when the last record that was taken
 * comes again. A new record before that is an error, so a record that only looked like a repeat is never lost silently.
 */
final class RedeliveryFilter {
    /** Commit times can run backwards a little. A record that is later than this is from another log, as after a failover. */
    private static final long CLOCK_SLACK_MICROS = 10_000_000;

    private final RepeatedTransactions marked = new RepeatedTransactions(this);
    private final RepeatedEvents unmarked = new RepeatedEvents(this);
    private boolean hasMarkers;
    private boolean isBehind;
    private long latestMicros;

    /** Starts after the last record of an earlier run. */
    void resumeAfter(DebeziumEvent last, boolean withMarkers, EventFilePosition position) {
        hasMarkers = withMarkers || last.operation() == Operation.END;
        if (!isRepeat(last)) {
            unmarked.endTransaction();
        }
        marked.restore(position.gtids());
        TransactionPlace transactionPlace = position.transactionPlace();
        if (transactionPlace != null) {
            marked.reach(transactionPlace);
            latestMicros = Math.max(latestMicros, transactionPlace.micros());
        }
    }

    /** The last transaction's place, if its END does not give that. */
    @Nullable
    TransactionPlace transactionPlace() {
        return marked.transactionPlace();
    }

    /** As {@link GtidSet#text}. */
    String gtids() {
        return marked.gtids();
    }

    /** Whether to drop the record. A dropped BEGIN may turn out to be new: see {@link #takeDelayedBegin}. */
    boolean isRepeat(DebeziumEvent event) {
        Operation operation = event.operation();
        if (operation == Operation.NONE || operation == Operation.SNAPSHOT_ROW) {
            return false;
        }
        hasMarkers |= operation == Operation.BEGIN;
        boolean isRepeat = hasMarkers ? marked.isRepeat(event) : unmarked.isRepeat(event);
        if (!isRepeat) {
            latestMicros = Math.max(latestMicros, event.micros());
        }
        return isRepeat;
    }

    /** The id of a BEGIN that was passed over, and that the record at hand has shown to be new. */
    @Nullable
    String takeDelayedBegin(DebeziumEvent event) {
        boolean provesNothing = event.operation() == Operation.NONE || event.operation() == Operation.SNAPSHOT_ROW;
        return provesNothing ? null : marked.takeDelayedBegin();
    }

    /** Whether a statement in the binlog lies before the last record that was taken, and so has come before. */
    boolean hasPassed(DebeziumEvent statement) {
        return hasMarkers ? marked.hasPassed(statement) : unmarked.hasPassed(statement);
    }

    boolean isNoLater(DebeziumEvent event) {
        return event.micros() <= latestMicros + CLOCK_SLACK_MICROS;
    }

    boolean isBehind() {
        return isBehind;
    }

    /** Notes a repeat, and whether more must follow because it lies before the last record taken. It always gives true. */
    boolean repeats(boolean isBeforeLast) {
        isBehind = isBeforeLast;
        return true;
    }

    /**
     * Fails if repeats have begun and not reached the last record taken. Call it for a new record and at the end of the input.
     */
    void requireCaughtUp() {
        if (isBehind) {
            throw ErrorCode.EVENT_OUT_OF_ORDER.error(
                    "the records before here go back to an earlier place in the source's log, as"
                            + " a restarted connector's do, but they do not repeat all from there up to the last one that was taken");
        }
    }
}
