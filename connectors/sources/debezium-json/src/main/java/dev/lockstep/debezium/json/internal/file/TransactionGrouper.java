package dev.lockstep.debezium.json.internal.file;

import static java.util.Objects.requireNonNull;

import dev.lockstep.debezium.json.internal.capture.BatchingWriter;
import dev.lockstep.debezium.json.internal.capture.EventCapture;
import dev.lockstep.debezium.json.internal.capture.SnapshotMarks;
import dev.lockstep.debezium.json.internal.capture.StatementEffects;
import dev.lockstep.debezium.json.internal.capture.UnloggedChange;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent.Operation;
import dev.lockstep.debezium.json.internal.value.DecodingContext;
import dev.lockstep.debezium.json.internal.value.DecodingContext.Observation;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.spi.Notices;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Groups a file's events into the snapshot and whole transactions, and commits each with the position after it. An event's
 * order is checked before the event commits anything, so an event that is out of order ends no transaction.
 */
final class TransactionGrouper {
    private enum State {
        /** Nothing is committed, and no event has come. */
        EMPTY,
        IN_SNAPSHOT,
        BETWEEN,
        AWAITING_END,
        AWAITING_OTHER_ID
    }

    private static final String BY_MARKERS = "Transactions are bounded by their BEGIN and END events.";
    private static final String BY_ID =
            "The events come without BEGIN and END, so those in a row with one transaction id are one transaction.";
    private static final String BY_EVENT =
            "The events come without BEGIN, END or a transaction id, so each is a transaction of its own.";

    private static final String REPEATS = "Records that a restarted connector has sent again are dropped.";
    private static final String REPLACED = "A second snapshot replaces the rows of all tables, in one repair revision.";
    static final String HELD =
            "A statement has changed rows with no event. Their views wait for the snapshot that the connector takes at its next start.";

    private final BatchingWriter out;
    private final Notices notices;
    private final DecodingContext decoding;
    private final EventCapture capture;
    private final EventFilePosition start;
    private final Set<Integer> held;
    private final Set<State> explainedWaits = EnumSet.noneOf(State.class);

    /**
     * Statements that add a cascade during the first snapshot. They wait here, since no table can be reported as lost before
     * it is followed.
     */
    private final List<MySqlStatement> earlyCascades = new ArrayList<>();

    private RedeliveryFilter redelivery = new RedeliveryFilter();

    /** Whether a change has come since the last snapshot row. If so, the next snapshot row starts another snapshot. */
    private boolean hasStreamed;

    private State state;
    private RecordLocation taken;
    private String lastId;
    private String openId = "";
    private long openEvents;
    private long openMicros;

    /**
     * Starts between two transactions.
     *
     * @param held the wanted tables that wait for a second snapshot, which this class keeps up to date
     * @param notices is given the same notice many times, and must drop the repeats
     */
    TransactionGrouper(
            BatchingWriter out,
            EventFilePosition start,
            Set<Integer> held,
            ConnectorSettings settings,
            Notices notices) {
        this.held = held;
        this.out = out;
        this.notices = notices;
        this.state = out.store().position().isPresent() ? State.BETWEEN : State.EMPTY;
        this.capture = new EventCapture(out, start.decoderState().text(), settings, notices);
        this.decoding = capture.decoding();
        this.taken = start.location();
        this.lastId = start.transaction();
        this.start = start;
    }

    boolean isPastSnapshot() {
        return state != State.EMPTY && state != State.IN_SNAPSHOT;
    }

    /** Takes the record at the store's position, which later records are compared with to find repeats. */
    void resumeAfter(DebeziumEvent last) {
        redelivery.resumeAfter(last, decoding.has(Observation.BEGIN_AND_END), start);
        hasStreamed =
                last.operation() != Operation.SNAPSHOT_ROW && (last.operation() != Operation.NONE || !lastId.isEmpty());
    }

    void accept(DebeziumEvent event, RecordLocation at) {
        if (event.operation() == Operation.NONE) {
            MySqlStatement statement = event.statement();
            if (statement != null && !redelivery.hasPassed(event)) {
                statement(statement, event);
            }
            return;
        }
        if (redelivery.isRepeat(event)) {
            if (redelivery.isBehind()) {
                notices.accept(REPEATS);
            }
            return;
        }
        try {
            String delayed = redelivery.takeDelayedBegin(event);
            if (delayed != null) {
                begin(delayed, event);
            }
            switch (event.operation()) {
                case SNAPSHOT_ROW -> snapshotRow(event, at);
                case INSERT, UPDATE, DELETE, TRUNCATE -> change(event, at);
                case BEGIN -> begin(requireNonNull(event.markedTransaction()), event);
                case END -> end(event, at);
                case MESSAGE -> openEvents++;
                case NONE -> {}
            }
        } catch (LockstepException e) {
            boolean open = state == State.AWAITING_END || state == State.AWAITING_OTHER_ID;
            throw open && !openId.isEmpty() && e.code().facts().contains(Fact.TRANSACTION)
                    ? e.with(Fact.TRANSACTION, openId)
                    : e;
        }
        taken = at;
    }

    private void statement(MySqlStatement statement, DebeziumEvent event) {
        capture.define(event);
        if (statement.effect() == MySqlStatement.Effect.CREATION
                && statement.addedCascades().isEmpty()) {
            return;
        }
        boolean precedesRows = state == State.EMPTY
                || (state == State.IN_SNAPSHOT && event.origin().isSnapshot());
        if (!precedesRows || StatementEffects.mayAddRows(statement)) {
            closeBefore(event);
            capture.changesBy(statement).forEach(this::applyUnlogged);
        } else if (!statement.addedCascades().isEmpty()) {
            earlyCascades.add(statement);
        }
    }

    private void applyUnlogged(UnloggedChange change) {
        if (state == State.BETWEEN && change.isSettledBySnapshot(decoding.settings())) {
            capture.hold(change);
            held.add(change.table().number());
            notices.warn(HELD);
        } else {
            capture.giveUp(change);
        }
    }

    private void snapshotRow(DebeziumEvent event, RecordLocation at) {
        boolean isOpen = state == State.IN_SNAPSHOT;
        boolean isIncremental = SnapshotMarks.isIncremental(event.origin());
        if (state == State.EMPTY) {
            capture.beginSnapshot();
        }
        if (isIncremental || (isOpen ? capture.startsSnapshotAgain(event) : state != State.EMPTY)) {
            if (isIncremental
                    || !decoding.settings().snapshotsAreWhole()
                    || !(hasStreamed || SnapshotMarks.isFirst(event.origin()))) {
                capture.straySnapshotRow(event);
                return;
            }
            startOver();
        }
        hasStreamed = false;
        openMicros = event.micros();
        state = State.IN_SNAPSHOT;
        if (capture.snapshotRow(event)) {
            commitSnapshot(at);
        }
    }

    /**
     * Begins a second snapshot. An open transaction is dropped, since it may be incomplete and the snapshot includes its
     * changes.
     */
    private void startOver() {
        if (state != State.IN_SNAPSHOT) {
            notices.accept(REPLACED);
        }
        capture.beginSnapshotAgain();
        out.beginTransaction(null);
        redelivery = new RedeliveryFilter();
        lastId = "";
        held.clear();
    }

    private void begin(String id, DebeziumEvent event) {
        requireNew(id);
        if (state == State.AWAITING_END && id.equals(openId)) {
            // Debezium lost its connection and sends the transaction again from its start.
            out.writer().discard();
        } else if (state == State.AWAITING_END) {
            throw outOfOrder("transaction " + id + " begins before " + openId + " has its END");
        } else if (state == State.AWAITING_OTHER_ID && id.equals(openId)) {
            throw outOfOrder("the BEGIN of transaction " + id + " comes after some of its events");
        } else {
            closeBefore(event);
        }
        decoding.note(Observation.BEGIN_AND_END);
        open(State.AWAITING_END, id, BY_MARKERS);
    }

    private void end(DebeziumEvent event, RecordLocation at) {
        String id = requireNonNull(event.markedTransaction());
        if (state != State.AWAITING_END || !id.equals(openId)) {
            throw outOfOrder("the END of transaction " + id + " does not follow its BEGIN")
                    .with(Fact.TRANSACTION, id);
        }
        if (event.eventCount() >= 0 && event.eventCount() != openEvents) {
            throw outOfOrder("END counts " + event.eventCount() + " events, but the transaction has " + openEvents);
        }
        // END has the time of the commit, but only to the millisecond.
        openMicros = Math.max(openMicros, event.micros());
        commit(at);
    }

    private void change(DebeziumEvent event, RecordLocation at) {
        String marked = event.markedTransaction();
        if (state == State.AWAITING_END) {
            if (marked != null && !marked.equals(openId)) {
                throw outOfOrder("an event of transaction " + marked + " comes before " + openId + " has its END");
            }
            apply(event);
        } else if (marked != null && decoding.has(Observation.BEGIN_AND_END)) {
            throw outOfOrder("an event of transaction " + marked + " comes outside its BEGIN and END")
                    .with(Fact.TRANSACTION, marked);
        } else {
            infer(event, marked != null ? marked : event.origin().transaction(), at);
        }
    }

    private void infer(DebeziumEvent event, @Nullable String id, RecordLocation at) {
        if (state == State.AWAITING_OTHER_ID && openId.equals(id)) {
            apply(event);
            return;
        }
        if (id != null) {
            requireNew(id);
        }
        closeBefore(event);
        // MySQL sends no BEGIN or END around a TRUNCATE, which commits by itself.
        boolean autocommitTruncate = event.operation() == Operation.TRUNCATE && decoding.has(Observation.BEGIN_AND_END);
        open(
                State.AWAITING_OTHER_ID,
                id == null ? "" : id,
                autocommitTruncate ? BY_MARKERS : id == null ? BY_EVENT : BY_ID);
        apply(event);
        if (id == null || autocommitTruncate) {
            commit(at);
        }
    }

    private void requireNew(String id) {
        if (id.equals(lastId)) {
            throw outOfOrder("transaction " + id + " is already committed, so it cannot go on or come again")
                    .with(Fact.TRANSACTION, id);
        }
    }

    private void open(State awaiting, String id, String rule) {
        state = awaiting;
        hasStreamed = true;
        openId = id;
        out.beginTransaction(id.isEmpty() ? null : id);
        openEvents = 0;
        openMicros = 0;
        notices.accept(rule);
    }

    private void apply(DebeziumEvent event) {
        openEvents++;
        openMicros = event.micros();
        capture.change(event);
    }

    /** Commits an open snapshot, or a transaction that needs no END, because {@code next} is not part of it. */
    private void closeBefore(DebeziumEvent next) {
        switch (state) {
            case EMPTY -> {
                openMicros = next.micros();
                capture.beginSnapshot();
                commitSnapshot(taken);
            }
            case IN_SNAPSHOT -> commitSnapshot(taken);
            case AWAITING_OTHER_ID -> commit(taken);
            case BETWEEN, AWAITING_END -> {}
        }
    }

    void endOfInput() {
        redelivery.requireCaughtUp();
        if (state == State.AWAITING_OTHER_ID) {
            commit(taken);
        } else if (state == State.IN_SNAPSHOT && capture.snapshotMayBeWhole()) {
            commitSnapshot(taken);
        } else {
            explainedWaits.clear();
            explainWait();
        }
    }

    /** Tells the user what cannot be committed until more input comes, once for each kind of wait. */
    void explainWait() {
        if (state == State.BETWEEN || !explainedWaits.add(state)) {
            return;
        }
        notices.accept(
                switch (state) {
                    case EMPTY, BETWEEN -> "The input has no event yet.";
                    case IN_SNAPSHOT ->
                        capture.snapshotMayBeWhole()
                                ? "The snapshot waits for the first change, or for the end of the input (--until-idle)."
                                : "The snapshot has no row marked last yet, so it waits.";
                    case AWAITING_END -> "Transaction " + openId + " has no END yet, so it waits.";
                    case AWAITING_OTHER_ID ->
                        "Transaction " + openId
                                + " waits for the next one to start, or for the end of the input (--until-idle).";
                });
    }

    private void commitSnapshot(RecordLocation last) {
        capture.commitSnapshot(openMicros == 0 ? Instant.now() : openTime(), positionAfter(last));
        state = State.BETWEEN;
        earlyCascades.forEach(statement -> capture.changesBy(statement).forEach(capture::giveUp));
        earlyCascades.clear();
    }

    private void commit(RecordLocation last) {
        lastId = openId;
        out.commit(openId.isEmpty() ? null : openId, openMicros == 0 ? null : openTime(), positionAfter(last));
        state = State.BETWEEN;
    }

    private Instant openTime() {
        return Instant.ofEpochSecond(openMicros / 1_000_000, openMicros % 1_000_000 * 1000);
    }

    private String positionAfter(RecordLocation last) {
        return new EventFilePosition(
                        last,
                        decoding.letters(),
                        redelivery.transactionPlace(),
                        redelivery.gtids(),
                        capture.schemas(),
                        lastId)
                .text();
    }

    private static LockstepException outOfOrder(String message) {
        return ErrorCode.EVENT_OUT_OF_ORDER.error(message);
    }
}
