package dev.lockstep.debezium.json.internal.capture;

import static java.util.Objects.requireNonNull;

import dev.lockstep.debezium.json.internal.capture.ContradictedRows.Policy;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.event.RecordParser;
import dev.lockstep.debezium.json.internal.value.DecodingContext;
import dev.lockstep.debezium.json.internal.value.RowDecoder.OtherTypes;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a store's first snapshot and the changes after it, and reports the schema changes that they show. It takes the
 * parsed events of a file, and as a {@link RecordSink} the values of records.
 */
public final class EventCapture implements RecordSink {
    /** The decoder's state before any record. */
    public static final String INITIAL_DECODER_STATE = ":";

    private final RecordParser parser = new RecordParser();
    private final BatchingWriter out;
    private final DecodingContext decoding;
    private final TableRouter tables;
    private final AbsentFieldWarnings absentFields;
    private final DefinedScales scales = new DefinedScales();
    private SnapshotMarks marks = new SnapshotMarks();
    private DeclaredCascades cascades;
    private @Nullable OpenSnapshot snapshot;

    /** @param decoderState what {@link #decoderState} gave at the position from which the events go on */
    public EventCapture(BatchingWriter out, String decoderState, ConnectorSettings settings, Notices notices) {
        DecoderState known = DecoderState.parse(decoderState);
        this.out = out;
        this.decoding = new DecodingContext(known.observations(), settings);
        this.tables = new TableRouter(known.schemas(), notices);
        this.absentFields = new AbsentFieldWarnings(settings, notices);
        tables.capture(captured(out.followed()));
        cascades = new DeclaredCascades(tables.captured());
    }

    private List<TableDecoder> captured(List<TypedTable> sources) {
        return sources.stream()
                .map(table -> new TableDecoder(out, table, OtherTypes.REFUSED, decoding))
                .toList();
    }

    public DecodingContext decoding() {
        return decoding;
    }

    /** As {@link TableRouter#schemas}. */
    public String schemas() {
        return tables.schemas();
    }

    @Override
    public String decoderState() {
        return new DecoderState(decoding.letters(), tables.schemas()).text();
    }

    public List<TypedTable> tables() {
        return tables.captured().stream().map(TableDecoder::source).toList();
    }

    /** Opens the leading snapshot for the tables that are wanted now, unless it is open. */
    public void beginSnapshot() {
        if (snapshot == null) {
            tables.capture(captured(out.wanted()));
            snapshot = new OpenSnapshot(out, tables.captured());
        }
    }

    @Override
    public void snapshotRow(byte[] value) {
        snapshotRow(parser.parse(value));
    }

    /** Takes a row of the leading snapshot, and tells whether it is the last. */
    public boolean snapshotRow(DebeziumEvent event) {
        TableDecoder table;
        EventChange row;
        try {
            table = tables.find(event.origin());
            row = table == null ? null : read(table, event);
        } catch (LockstepException e) {
            throwUnlessTablesLeft(e);
            return snapshotRow(event);
        }
        if (row != null) {
            requireNonNull(snapshot).add(row);
        }
        return marks.endsWith(event.origin(), table);
    }

    public boolean startsSnapshotAgain(DebeziumEvent row) {
        return marks.startsAgain(row.origin());
    }

    /** Discards the open transaction or snapshot, and forgets the snapshot marks seen so far. */
    void discard() {
        out.writer().discard();
        snapshot = null;
        marks = new SnapshotMarks();
    }

    /** Opens a snapshot that replaces all rows. Views get the difference as a repair, since no transaction made it. */
    public void beginSnapshotAgain() {
        boolean wasOpen = snapshot != null;
        discard();
        if (!wasOpen) {
            out.followed()
                    .forEach(table -> out.reporter().needsRepair(table, "the connector has taken a new snapshot"));
        }
        beginSnapshot();
    }

    public boolean snapshotMayBeWhole() {
        return tables.captured().stream().allMatch(marks::mayBeWhole);
    }

    /** Takes a schema change record, which may define a table of the next snapshot. */
    public void define(DebeziumEvent event) {
        scales.note(event);
    }

    /** Takes the values of the open snapshot's CREATE TABLE records, after its rows. */
    public void define(List<byte[]> values) {
        values.forEach(value -> define(parser.parse(value)));
    }

    @Override
    public void commitSnapshot(Instant time, String position) {
        scales.takeMisread(tables, decoding).forEach(misread -> DefinedScales.refuseOrAlter(misread, out));
        requireNonNull(snapshot).commit(time, position);
        snapshot = null;
        tables.capture(captured(out.followed()));
        cascades = new DeclaredCascades(tables.captured());
    }

    /**
     * Takes a snapshot row that comes outside the leading snapshot. It is an error for a captured table, and ignored for any
     * other.
     */
    public void straySnapshotRow(DebeziumEvent event) {
        try {
            TableDecoder table = tables.find(event.origin());
            if (table != null) {
                throw table.withTableName(SnapshotMarks.strayRow(event.origin()));
            }
        } catch (LockstepException e) {
            throwUnlessTablesLeft(e);
            straySnapshotRow(event);
        }
    }

    @Override
    public void change(byte[] value) {
        DebeziumEvent event = parser.parse(value);
        MySqlStatement statement = event.statement();
        if (statement != null && event.operation() == DebeziumEvent.Operation.NONE) {
            changesBy(statement).forEach(this::giveUp);
        } else {
            change(event);
        }
    }

    public void change(DebeziumEvent event) {
        EventChange change = read(event);
        if (change != null) {
            // MySQL and MariaDB can change rows with no event, so there a contradiction does not mean that events are
            // lost.
            out.add(change, event.origin().isBinlog() ? Policy.GIVE_UP_COLUMN_OR_TABLE : Policy.FAIL);
        }
        cascades.triggeredBy(event).forEach(this::giveUp);
    }

    public List<UnloggedChange> changesBy(MySqlStatement statement) {
        return StatementEffects.changesBy(statement, tables);
    }

    /** Reports a change that had no event, which stops the views that read the affected table or columns. */
    public void giveUp(UnloggedChange change) {
        if (change.isOfRows()) {
            out.reporter().lost(change.table().source(), change.cause());
            tables.release(change.table()::equals);
        } else {
            change.table().ignore(change.columns());
            change.reportColumnsTo(out.reporter());
        }
    }

    /** Reports that the table needs a repair, so that its views wait for its next snapshot. */
    public void hold(UnloggedChange change) {
        out.reporter().needsRepair(change.table().source(), change.cause().plainMessage());
        tables.release(change.table()::equals);
    }

    private @Nullable EventChange read(DebeziumEvent event) {
        try {
            TableDecoder table = tables.find(event.origin());
            if (table == null) {
                return null;
            }
            Set<String> changed = table.columnsChangedIn(event);
            return changed.isEmpty() ? read(table, event) : readAltered(table, changed, event);
        } catch (LockstepException e) {
            throwUnlessTablesLeft(e);
            return read(event);
        }
    }

    private EventChange read(TableDecoder table, DebeziumEvent event) {
        EventChange change = table.read(event);
        absentFields.examine(table, event);
        return change;
    }

    private @Nullable EventChange readAltered(TableDecoder table, Set<String> columns, DebeziumEvent event) {
        List<String> ofKey = table.keyColumnsAmong(columns);
        if (!ofKey.isEmpty()) {
            lose(table, ofKey);
            return null;
        }
        table.ignore(columns);
        // Reporting changed columns cannot be undone. The row is decoded first, so that a bad line, which the user can
        // mend,
        // fails before that.
        EventChange change = read(table, event);
        out.reporter().columnsChanged(table.source(), columns, table.definition());
        return change;
    }

    private void lose(TableDecoder table, List<String> keyColumns) {
        String message = "the key of " + table.name() + " has changed, so its rows cannot be found: the table was "
                + table.schema().describe() + ", and its events now have " + table.definition();
        out.reporter()
                .lost(
                        table.source(),
                        table.withTableName(ErrorCode.SCHEMA_CHANGED
                                .error(message)
                                .with(Fact.COLUMN, String.join(", ", keyColumns))));
        tables.release(table::equals);
    }

    /**
     * Looks up dropped tables only after a decode error, to keep the fast path free of it. The store passes over the changes
     * of such a table, so its bad events must not stop the run. An error of the store itself is always thrown.
     */
    private void throwUnlessTablesLeft(LockstepException error) {
        if (!error.code().facts().contains(Fact.LINE)) {
            throw error;
        }
        List<Integer> staying = (snapshot == null ? out.followed() : out.wanted())
                .stream().map(TypedTable::number).toList();
        if (!tables.release(table -> !staying.contains(table.number()))) {
            throw error;
        }
    }
}
