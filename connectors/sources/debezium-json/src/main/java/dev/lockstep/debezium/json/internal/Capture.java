package dev.lockstep.debezium.json.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.debezium.json.internal.RowDecoder.OtherTypes;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands the leading snapshot and the changes after it to the engine, and tells it of the schema changes that they show.
 *
 * <p>The engine passes over the changes of a table that has left. So who is left is asked only when an event is bad,
 * and a good one pays nothing for it.
 */
final class Capture {
    private final Ingest ingest;
    private final Clues clues;
    private final Tables tables;
    private final Doubts doubts;
    private final DefinedScales scales = new DefinedScales();
    private SnapshotMarks marks = new SnapshotMarks();
    private final Consumer<Change> binlogChanges;
    private DeclaredCascades cascades;
    private @Nullable OpenSnapshot snapshot;

    /** @param binlogChanges does {@link ContradictedRows#passOrLose} */
    Capture(Ingest ingest, Consumer<Change> binlogChanges, String schemas, Clues clues, Consumer<String> notices) {
        this.binlogChanges = binlogChanges;
        this.ingest = ingest;
        this.clues = clues;
        this.tables = new Tables(schemas, notices);
        this.doubts = new Doubts(clues.settings(), notices);
        tables.capture(captured(ingest.tables()));
        cascades = new DeclaredCascades(tables.captured());
    }

    private List<CapturedTable> captured(List<SourceTable> sources) {
        return sources.stream()
                .map(table -> new CapturedTable(ingest, table, OtherTypes.REFUSED, clues))
                .toList();
    }

    /** As {@link Tables#schemas}. */
    String schemas() {
        return tables.schemas();
    }

    List<SourceTable> tables() {
        return tables.captured().stream().map(CapturedTable::source).toList();
    }

    /** Opens the leading snapshot for the tables that are wanted now, unless it is open. */
    void beginSnapshot() {
        if (snapshot == null) {
            tables.capture(captured(ingest.wanted()));
            snapshot = new OpenSnapshot(ingest, tables.captured());
        }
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

    /** Forgets what is open. The marks of a snapshot count from here. */
    void discard() {
        ingest.discard();
        snapshot = null;
        marks = new SnapshotMarks();
    }

    /** Opens a snapshot that replaces all rows. Views get the difference as a repair, since no transaction made it. */
    void beginSnapshotAgain() {
        boolean wasOpen = snapshot != null;
        discard();
        if (!wasOpen) {
            ingest.tables().forEach(table -> ingest.repair(table.number(), "the connector has taken a new snapshot"));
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

    void commitSnapshot(Instant time, String position) {
        scales.takeMisread(tables, clues).forEach(misread -> DefinedScales.refuseOrAlter(misread, ingest));
        requireNonNull(snapshot).commit(time, position);
        snapshot = null;
        tables.capture(captured(ingest.tables()));
        cascades = new DeclaredCascades(tables.captured());
    }

    /** Passes over a snapshot row outside the leading snapshot, which a captured table must not have. */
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

    void change(Event event) {
        Change change = read(event);
        if (change != null && event.origin().isBinlog()) {
            binlogChanges.accept(change);
        } else if (change != null) {
            change.passTo(ingest);
        }
        cascades.setOffBy(event).forEach(this::giveUp);
    }

    List<UnloggedChange> changesBy(MySqlStatement statement) {
        return StatementEffects.changesBy(statement, tables);
    }

    /** Stops the views that read what has changed. */
    void giveUp(UnloggedChange change) {
        if (change.isOfRows()) {
            ingest.lose(change.table().number(), change.cause());
            tables.release(change.table()::equals);
        } else {
            change.table().ignore(change.columns());
            change.alterIn(ingest);
        }
    }

    /** Holds the table's views until its next snapshot. */
    void hold(UnloggedChange change) {
        ingest.repair(change.table().number(), String.valueOf(change.cause().getMessage()));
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
        // An alteration is for good, so a bad line, which can be mended, must fail first.
        Change change = read(table, event);
        ingest.alter(table.number(), columns, table.definition());
        return change;
    }

    private void lose(CapturedTable table, List<String> keyColumns) {
        String message = "the key of " + table.name() + " has changed, so its rows cannot be found: the table was "
                + table.schema().describe() + ", and its events now have " + table.definition();
        ingest.lose(
                table.number(),
                table.blame(ErrorCode.SCHEMA_CHANGED.error(message).with(Fact.COLUMN, String.join(", ", keyColumns))));
        tables.release(table::equals);
    }

    /** Only a fault of an event is worth a second try. One of the store stands whoever has left. */
    private void throwUnlessTablesLeft(LockstepException error) {
        if (!error.code().facts().contains(Fact.LINE)) {
            throw error;
        }
        List<Integer> staying = (snapshot == null ? ingest.tables() : ingest.wanted())
                .stream().map(SourceTable::number).toList();
        if (!tables.release(table -> !staying.contains(table.number()))) {
            throw error;
        }
    }
}
