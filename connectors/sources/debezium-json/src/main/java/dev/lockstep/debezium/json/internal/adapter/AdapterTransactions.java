package dev.lockstep.debezium.json.internal.adapter;

import dev.lockstep.debezium.json.internal.capture.BatchingWriter;
import dev.lockstep.debezium.json.internal.capture.EventCapture;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.event.RecordHeader;
import dev.lockstep.debezium.json.internal.event.RecordParser;
import dev.lockstep.debezium.json.internal.event.StreamErrors;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceContext;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Groups the records of a DebeziumEngine into transactions. They come in commit order, but may come again after a restart.
 *
 * <p>The position is {@code engine2:lsn:clues:schemas}, with the LSN of the last END or of the last message outside a
 * transaction. Stores may also hold {@code engine1}, which counts only ENDs.
 */
final class AdapterTransactions {
    private static final String PREFIX = "engine2:";
    private static final Pattern POSITION = Pattern.compile("engine[12]:(\\d{1,18}):([a-z]*:[^:]*)");

    private final RecordParser parser = new RecordParser();
    private final BatchingWriter out;
    private final EventCapture capture;
    private final Notices notices;
    /** Transactions with a BEGIN and no END so far. */
    private final Set<String> begun = new HashSet<>();

    private boolean hasSnapshot;
    private boolean hasOpenChanges;
    private @Nullable RecordHeader firstRow;
    private long committed;

    /** Whether an earlier run left the position, and this one has yet to pass it. */
    private boolean isResuming;

    private @Nullable String open;
    private long events;
    private long micros;

    AdapterTransactions(SourceContext context, ConnectorSettings settings, Notices notices) {
        // A DebeziumEngine gives its records no number, so an error names only their transaction.
        this.out = BatchingWriter.pipelined(context, (error, mark) -> {});
        this.notices = notices;
        Matcher position =
                POSITION.matcher(out.store().position().orElse(PREFIX + "0:" + EventCapture.INITIAL_DECODER_STATE));
        if (!position.matches()) {
            throw ErrorCode.SOURCE_MISMATCH.error(
                    "this store has followed another kind of source, not a DebeziumEngine");
        }
        hasSnapshot = out.store().position().isPresent();
        if (!hasSnapshot) {
            settings.requireTruncates();
        }
        committed = Long.parseLong(position.group(1));
        // The first change may name a message as the commit before it, which an engine1 position does not know of.
        isResuming = committed > 0 && position.group().startsWith(PREFIX);
        capture = new EventCapture(out, position.group(2), settings, notices);
    }

    /** Takes some values and makes their whole transactions durable. Tells how many from the start need never come again. */
    int take(List<byte[]> values) {
        return out.during(() -> {
            int settled = 0;
            for (int index = 0; index < values.size(); index++) {
                settled = accept(values.get(index)) ? index + 1 : settled;
            }
            out.writer().flush();
            return settled;
        });
    }

    /** Tells whether Debezium may go on from after this record, once all that is committed is durable. */
    private boolean accept(byte[] value) {
        RecordHeader header = parser.headerOf(value);
        if (header.isBinlog()) {
            throw ErrorCode.CONNECTOR_SETUP.error("the record is not from Debezium's PostgreSQL connector");
        }
        switch (header.kind()) {
            case SNAPSHOT_ROW -> snapshotRow(header, value);
            case BEGIN -> begin(header);
            case CHANGE -> change(header, value);
            case MESSAGE -> message(header);
            case END -> end(header);
            case NONE -> {}
        }
        return hasSnapshot && begun.isEmpty();
    }

    private void snapshotRow(RecordHeader row, byte[] value) {
        if (hasSnapshot || (firstRow != null && firstRow.lsn() != row.lsn())) {
            throw StreamErrors.straySnapshotRow(row);
        }
        if (firstRow == null) {
            firstRow = row;
            capture.beginSnapshot();
        }
        capture.snapshotRow(value);
        if (row.endsSnapshot()) {
            commitSnapshot(row);
        }
    }

    private void commitSnapshot(RecordHeader last) {
        capture.commitSnapshot(last.time(), position());
        hasSnapshot = true;
    }

    /** Debezium counts a message outside any transaction as a commit. */
    private void message(RecordHeader message) {
        events++;
        if (message.transaction() == null && begun.isEmpty() && hasSnapshot && message.lsn() > committed) {
            committed = message.lsn();
            out.commit(null, null, position());
        }
    }

    private void begin(RecordHeader begin) {
        // After a lost connection Debezium starts again from an earlier place, with no END for what was open.
        if (hasSnapshot && hasOpenChanges) {
            out.writer().discard();
            hasOpenChanges = false;
        }
        open = begin.transaction();
        out.beginTransaction(open);
        begun.add(String.valueOf(open));
        events = 0;
        micros = 0;
    }

    private void change(RecordHeader change, byte[] value) {
        if (change.transaction() == null) {
            throw StreamErrors.noTransactionMetadata("");
        }
        if (!hasSnapshot) {
            startEmpty(change);
        }
        if (change.isCommittedBy(committed)) {
            return;
        }
        if (isResuming && change.previousCommit() > committed) {
            throw ErrorCode.SOURCE_MISMATCH.error(
                    "the DebeziumEngine goes on after a transaction that this store lacks, as when"
                            + " the store is restored without Debezium's offsets and slot");
        }
        if (!change.transaction().equals(open)) {
            throw StreamErrors.brokenTransaction(change.transaction(), "has an event outside its BEGIN and END");
        }
        // Debezium may also resume in the middle of a transaction, and repeat events that have been taken.
        if (change.totalOrder() > events) {
            hasOpenChanges = true;
            capture.change(value);
            events++;
            micros = change.micros();
        }
    }

    /** Commits an empty first snapshot. Debezium sends no record at all for a snapshot of empty tables. */
    private void startEmpty(RecordHeader change) {
        if (firstRow != null || change.previousCommit() > committed) {
            throw ErrorCode.CONNECTOR_SETUP
                    .error("the DebeziumEngine goes on from its own offsets, and this store has no whole snapshot")
                    .with(Fact.REMEDY, "start it with new offsets and a new slot");
        }
        notices.accept("Debezium has sent no snapshot rows, so the tables start empty.");
        capture.beginSnapshot();
        commitSnapshot(change);
    }

    private void end(RecordHeader end) {
        begun.remove(String.valueOf(end.transaction()));
        if (end.lsn() > committed) {
            if (!begun.isEmpty()) {
                throw StreamErrors.brokenTransaction(begun.iterator().next(), "has no END, but a later one has");
            }
            if (end.eventCount() != (Objects.equals(end.transaction(), open) ? events : 0)) {
                throw StreamErrors.brokenTransaction(
                        end.transaction(), "has " + events + " events, but its END counts " + end.eventCount());
            }
            committed = end.lsn();
            isResuming = false;
            if (hasSnapshot) {
                Instant time = micros == 0 ? end.time() : Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
                out.commit(end.transaction(), time, position());
                hasOpenChanges = false;
            }
        }
        open = null;
    }

    /** Refuses the tables that are wanted after the first snapshot, since Debezium's stream cannot be read again. */
    void refuseLateTables() {
        if (!hasSnapshot) {
            return;
        }
        for (TypedTable table : out.wanted()) {
            out.reporter()
                    .cannotSnapshot(
                            table,
                            ErrorCode.TABLE_NOT_CAPTURED
                                    .error("the DebeziumEngine has passed the earlier events of " + table.name()
                                            + "; declare every table before its snapshot")
                                    .with(Fact.TABLE, table.name()));
        }
    }

    private String position() {
        return PREFIX + committed + ':' + capture.decoderState();
    }
}
