package dev.lockstep.debezium.json.internal.file;

import static java.util.Objects.requireNonNull;

import dev.lockstep.debezium.json.internal.capture.BackfillDecoder;
import dev.lockstep.debezium.json.internal.capture.BatchingWriter;
import dev.lockstep.debezium.json.internal.capture.DefinedScales;
import dev.lockstep.debezium.json.internal.capture.EventChange;
import dev.lockstep.debezium.json.internal.capture.OpenSnapshot;
import dev.lockstep.debezium.json.internal.capture.SnapshotMarks;
import dev.lockstep.debezium.json.internal.capture.TableDecoder;
import dev.lockstep.debezium.json.internal.capture.UnloggedChange;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.event.SourceBlock;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.spi.source.SourceContext;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the snapshot of tables that a store wants after its first one, from the input's events up to the store's position.
 *
 * <p>The changes wait in a {@link BackfillSpool}, because the store can discard only a whole snapshot and a stream can be read only
 * once. From the spool, a restarted transaction can be taken back, and the other tables can be written again after one has
 * failed. The store has read these records before, so the bounds of their transactions are not checked again.
 */
final class EventFileBackfill implements AutoCloseable {
    /** Why a table gets no snapshot, and the line that shows it. */
    private record Fault(LockstepException cause, long line, boolean awaitsSnapshot) {}

    private final BatchingWriter out;
    private final EventFilePosition position;
    private final String inputName;
    private final ConnectorSettings settings;
    private final BackfillDecoder decoder;
    private final BackfillSpool spool;
    private final Map<Integer, TableDecoder> wanted = new LinkedHashMap<>();
    private final Map<Integer, Fault> faults = new LinkedHashMap<>();
    private SnapshotMarks marks = new SnapshotMarks();
    private final List<UnloggedChange> changedColumns = new ArrayList<>();
    private RedeliveryFilter redelivery = new RedeliveryFilter();
    private boolean leading = true;
    private boolean hasStreamed;
    private boolean awaitsEnd;
    private long beginLine;
    private long sizeAtBegin;
    private long micros;

    EventFileBackfill(SourceContext context, EventFilePosition position, ConnectorSettings settings, String inputName) {
        this.out = BatchingWriter.immediate(context);
        this.position = position;
        this.settings = settings;
        this.inputName = inputName;
        this.decoder = new BackfillDecoder(out, out.wanted(), position.decoderState(), settings, true);
        for (TableDecoder table : decoder.wanted()) {
            wanted.put(table.number(), table);
            decoder.nameConflictOf(table).ifPresent(cause -> fail(table, cause, 0));
        }
        this.spool = new BackfillSpool(out.store().scratch());
    }

    /** Takes each record from the first to that of the position. */
    void accept(DebeziumEvent event, long line) {
        if (redelivery.isRepeat(event)) {
            return;
        }
        if (redelivery.takeDelayedBegin(event) != null) {
            begin(line - 1);
        }
        switch (event.operation()) {
            case SNAPSHOT_ROW -> snapshotRow(event, line);
            case INSERT, UPDATE, DELETE, TRUNCATE -> {
                leading = false;
                hasStreamed = true;
                keep(wantedTable(event, line), event, line);
                // A cascade is reported only once. It gets the line of the BEGIN, so that it is kept if the transaction
                // starts
                // again.
                decoder.cascadesOf(event).forEach(change -> applyUnlogged(change, awaitsEnd ? beginLine : line));
            }
            case BEGIN -> begin(line);
            case END -> awaitsEnd = false;
            case MESSAGE, NONE -> {
                MySqlStatement statement = event.statement();
                if (statement != null && !redelivery.hasPassed(event)) {
                    decoder.changesBy(statement, event)
                            .forEach(change -> applyUnlogged(change, change.isCascade() ? 0 : line));
                }
                return;
            }
        }
        micros = Math.max(micros, event.micros());
    }

    /** A table that is dropped and made anew has only the rows of its later events. */
    private void applyUnlogged(UnloggedChange change, long line) {
        int table = change.table().number();
        if (!isUsable(table)) {
            return;
        }
        if (change.empties()) {

            spool.add(line, EventChange.truncate(change.table().source()));
            changedColumns.removeIf(earlier -> earlier.table().number() == table && !earlier.isCascade());
        } else if (change.isOfRows()) {
            faults.put(table, new Fault(change.cause(), line, change.isSettledBySnapshot(settings)));
        } else {
            changedColumns.add(change);
        }
    }

    private void begin(long line) {
        if (awaitsEnd) {
            spool.cutTo(sizeAtBegin);
            faults.values().removeIf(fault -> fault.line() > beginLine);
        }
        leading = false;
        hasStreamed = true;
        awaitsEnd = true;
        beginLine = line;
        sizeAtBegin = spool.size();
    }

    private void snapshotRow(DebeziumEvent event, long line) {
        SourceBlock row = event.origin();
        boolean isIncremental = SnapshotMarks.isIncremental(row);
        boolean isAnother = !leading || marks.startsAgain(row);
        if (isAnother
                && !isIncremental
                && settings.snapshotsAreWhole()
                && (hasStreamed || SnapshotMarks.isFirst(row))) {
            startOver();
            isAnother = false;
        }
        TableDecoder table = wantedTable(event, line);
        if (!isAnother && !isIncremental) {
            keep(table, event, line);
            leading = !marks.endsWith(row, table);
        } else if (table != null) {
            fail(table, SnapshotMarks.strayRow(row), line);
        }
    }

    /** Forgets all events so far, bad ones too, since a second snapshot replaces them. */
    private void startOver() {
        spool.cutTo(0);
        faults.values().removeIf(fault -> fault.line() > 0);
        marks = new SnapshotMarks();
        decoder.startOver();
        changedColumns.removeIf(change -> !change.isCascade());

        redelivery = new RedeliveryFilter();
        awaitsEnd = false;
        hasStreamed = false;
    }

    private void keep(@Nullable TableDecoder table, DebeziumEvent event, long line) {
        if (table == null) {
            return;
        }
        try {
            spool.add(line, table.read(event));
        } catch (LockstepException e) {
            fail(table, e, line);
        }
    }

    /** The table of an event, if it is wanted and nothing is wrong with it so far. */
    private @Nullable TableDecoder wantedTable(DebeziumEvent event, long line) {
        try {
            TableDecoder table = decoder.tableOf(event);
            return table != null && isUsable(table.number()) ? table : null;
        } catch (LockstepException e) {
            wanted.values().stream()
                    .filter(table -> table.name().name().equals(event.origin().table()))
                    .forEach(table -> fail(table, e, line));
            return null;
        }
    }

    private boolean isUsable(int table) {
        return wanted.containsKey(table) && !faults.containsKey(table);
    }

    /** Notes why a table gets no snapshot. An error of the store itself, such as a full disk, ends the run instead. */
    private void fail(TableDecoder table, LockstepException cause, long line) {
        if (!cause.code().facts().contains(Fact.LINE)) {
            throw cause;
        }
        table.withTableName(cause).with(Fact.FILE, inputName).with(Fact.LINE, line == 0 ? null : line);
        faults.putIfAbsent(table.number(), new Fault(cause, line, false));
    }

    /** Gives each table its snapshot or its refusal, unless the run is stopped first. */
    void finish(BooleanSupplier stopped) {
        for (UnloggedChange change : decoder.misreadColumns()) {
            if (DefinedScales.isRead(change, out)) {
                fail(change.table(), change.cause(), 0);
            } else {
                changedColumns.add(change);
            }
        }
        for (TableDecoder table : wanted.values()) {
            if (leading && !marks.mayBeWhole(table)) {
                fail(table, unfinished(), position.location().line());
            }
        }
        boolean settled = false;
        while (!settled) {
            if (stopped.getAsBoolean()) {
                return;
            }
            wanted.values().removeIf(table -> !out.wanted().contains(table.source()));
            List<TableDecoder> usable = wanted.values().stream()
                    .filter(table -> isUsable(table.number()))
                    .toList();
            settled = usable.isEmpty() || tryToCommit(usable, stopped);
        }
        faults.forEach((table, fault) -> {
            TableDecoder stillWanted = wanted.get(table);
            if (stillWanted != null && !fault.awaitsSnapshot()) {
                out.reporter().cannotSnapshot(stillWanted.source(), fault.cause());
            }
        });
    }

    /** The tables that stay wanted, because the connector's next snapshot will settle them. */
    List<Integer> held() {
        return faults.entrySet().stream()
                .filter(fault -> fault.getValue().awaitsSnapshot())
                .map(Map.Entry::getKey)
                .toList();
    }

    private boolean tryToCommit(List<TableDecoder> usable, BooleanSupplier stopped) {
        OpenSnapshot snapshot = new OpenSnapshot(out, usable);
        changedColumns.stream()
                .filter(change -> usable.contains(change.table()))
                .forEach(change -> change.reportColumnsTo(out.reporter()));
        for (BackfillSpool.Reading entries = spool.read(); entries.hasNext(); ) {
            if (stopped.getAsBoolean() || !tryToAdd(entries.next(), snapshot)) {
                out.writer().discard();
                return false;
            }
        }
        snapshot.commit(micros == 0 ? Instant.now() : Instant.EPOCH.plus(micros, ChronoUnit.MICROS), position.text());
        // The position must keep what these events have shown of the connector, so that later events are decoded in the
        // same
        // way.
        EventFilePosition updated = new EventFilePosition(
                position.location(),
                decoder.decoderState().observations(),
                position.transactionPlace(),
                position.gtids(),
                decoder.decoderState().schemas(),
                position.transaction());
        if (!updated.equals(position)) {
            out.commit(null, null, updated.text());
        }
        return true;
    }

    private boolean tryToAdd(BackfillSpool.Entry entry, OpenSnapshot snapshot) {
        int table = entry.change().table().number();
        try {
            if (isUsable(table)) {
                snapshot.add(entry.change());
            }
            return true;
        } catch (LockstepException e) {
            fail(requireNonNull(wanted.get(table)), e, entry.line());
            return false;
        }
    }

    private static LockstepException unfinished() {
        return ErrorCode.EVENT_OUT_OF_ORDER.error(
                "the store has read only part of the leading snapshot, and no row of this table is marked last there");
    }

    @Override
    public void close() {
        spool.close();
    }
}
