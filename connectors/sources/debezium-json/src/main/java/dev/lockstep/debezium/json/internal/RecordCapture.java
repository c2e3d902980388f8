package dev.lockstep.debezium.json.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.debezium.json.internal.ContradictedRows.Policy;
import dev.lockstep.debezium.json.internal.RowDecoder.OtherTypes;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a store's first snapshot and the changes after it, and reports the schema changes that they show. It takes the
 * parsed events of a file, and as a {@link RecordSink} the values of records.
 */
public final class RecordCapture implements RecordSink {
    /** The decoder's state before any record. */
    public static final String NO_MEMO = ":";

    private final RecordParser parser = new RecordParser();
    private final BatchingWriter out;
    private final Clues clues;
    private final Tables tables;
    private final Doubts doubts;
    private final DefinedScales scales = new DefinedScales();
    private SnapshotMarks marks = new SnapshotMarks();
    private DeclaredCascades cascades;
    private @Nullable OpenSnapshot snapshot;

    /** @param memo what {@link #memo} gave at the position from which the events go on */
    public RecordCapture(BatchingWriter out, String memo, ConnectorSettings settings, Notices notices) {
        Memo known = Memo.parse(memo);
        this.out = out;
        this.clues = new Clues(known.clues(), settings);
        this.tables = new Tables(known.schemas(), notices);
        this.doubts = new Doubts(settings, notices);
        tables.capture(captured(out.followed()));
        cascades = new DeclaredCascades(tables.captured());
    }

    private List<CapturedTable> captured(List<SourceTable> sources) {
        return sources.stream()
                .map(table -> new CapturedTable(out, table, OtherTypes.REFUSED, clues))
                .toList();
    }

    Clues clues() {
        return clues;
    }

    /** As {@link Tables#schemas}. */
    String schemas() {
        return tables.schemas();
    }

    @Override
    public String memo() {
        return new Memo(clues.letters(), tables.schemas()).text();
    }

    public List<SourceTable> tables() {
        return tables.captured().stream().map(CapturedTable::source).toList();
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
    boolean snapshotRow(Event event) {
        CapturedTable table;
        Change row;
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

    boolean startsSnapshotAgain(Event row) {
        return marks.startsAgain(row.origin());
    }

    /** Discards the open transaction or snapshot, and forgets the snapshot marks seen so far. */
    void discard() {
        out.writer().discard();
        snapshot = null;
        marks = new SnapshotMarks();
    }

    /** Opens a snapshot that replaces all rows. Views get the difference as a repair, since no transaction made it. */
    void beginSnapshotAgain() {
        boolean wasOpen = snapshot != null;
        discard();
        if (!wasOpen) {
            out.followed()
                    .forEach(table -> out.reporter().needsRepair(table, "the connector has taken a new snapshot"));
        }
        beginSnapshot();
    }

    boolean snapshotMayBeWhole() {
        return tables.captured().stream().allMatch(marks::mayBeWhole);
    }

    /** Takes a schema change record, which may define a table of the next snapshot. */
    void define(Event event) {
        scales.note(event);
    }

    /** Takes the values of the open snapshot's CREATE TABLE records, after its rows. */
    public void define(List<byte[]> values) {
        values.forEach(value -> define(parser.parse(value)));
    }

    @Override
    public void commitSnapshot(Instant time, String position) {
        scales.takeMisread(tables, clues).forEach(misread -> DefinedScales.refuseOrAlter(misread, out));
        requireNonNull(snapshot).commit(time, position);
        snapshot = null;
        tables.capture(captured(out.followed()));
        cascades = new DeclaredCascades(tables.captured());
    }

    /**
     * Takes a snapshot row that comes outside the leading snapshot. It is an error for a captured table, and ignored for any
     * other.
     */
    void straySnapshotRow(Event event) {
        try {
            CapturedTable table = tables.find(event.origin());
            if (table != null) {
                throw table.blame(SnapshotMarks.strayRow(event.origin()));
            }
        } catch (LockstepException e) {
            throwUnlessTablesLeft(e);
            straySnapshotRow(event);
        }
    }

    @Override
    public void change(byte[] value) {
        Event event = parser.parse(value);
        MySqlStatement statement = event.statement();
        if (statement != null && event.operation() == Event.Operation.NONE) {
            changesBy(statement).forEach(this::giveUp);
        } else {
            change(event);
        }
    }

    void change(Event event) {
        Change change = read(event);
        if (change != null) {
            // MySQL and MariaDB can change rows with no event, so there a contradiction does not mean that events are
            // lost.
            out.add(change, event.origin().isBinlog() ? Policy.GIVE_UP_COLUMN_OR_TABLE : Policy.FAIL);
        }
        cascades.setOffBy(event).forEach(this::giveUp);
    }

    List<UnloggedChange> changesBy(MySqlStatement statement) {
        return StatementEffects.changesBy(statement, tables);
    }

    /** Reports a change that had no event, which stops the views that read the affected table or columns. */
    void giveUp(UnloggedChange change) {
        if (change.isOfRows()) {
            out.reporter().lost(change.table().source(), change.cause());
            tables.release(change.table()::equals);
        } else {
            change.table().ignore(change.columns());
            change.reportColumnsTo(out.reporter());
        }
    }

    /** Reports that the table needs a repair, so that its views wait for its next snapshot. */
    void hold(UnloggedChange change) {
        out.reporter().needsRepair(change.table().source(), change.cause().plainMessage());
        tables.release(change.table()::equals);
    }

    private @Nullable Change read(Event event) {
        try {
            CapturedTable table = tables.find(event.origin());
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

    private Change read(CapturedTable table, Event event) {
        Change change = table.read(event);
        doubts.examine(table, event);
        return change;
    }

    private @Nullable Change readAltered(CapturedTable table, Set<String> columns, Event event) {
        List<String> ofKey = table.keyColumnsAmong(columns);
        if (!ofKey.isEmpty()) {
            lose(table, ofKey);
            return null;
        }
        table.ignore(columns);
        // Reporting changed columns cannot be undone. The row is decoded first, so that a bad line, which the user can
        // mend,
        // fails before that.
        Change change = read(table, event);
        out.reporter().columnsChanged(table.source(), columns, table.definition());
        return change;
    }

    private void lose(CapturedTable table, List<String> keyColumns) {
        String message = "the key of " + table.name() + " has changed, so its rows cannot be found: the table was "
                + table.schema().describe() + ", and its events now have " + table.definition();
        out.reporter()
                .lost(
                        table.source(),
                        table.blame(ErrorCode.SCHEMA_CHANGED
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
                .stream().map(SourceTable::number).toList();
        if (!tables.release(table -> !staying.contains(table.number()))) {
            throw error;
        }
    }
}
