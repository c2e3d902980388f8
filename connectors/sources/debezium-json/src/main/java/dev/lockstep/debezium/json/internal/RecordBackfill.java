package dev.lockstep.debezium.json.internal;

import dev.lockstep.debezium.json.internal.RowDecoder.OtherTypes;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Makes one snapshot of a table that is wanted later, out of its snapshot rows and all its changes since. */
public final class RecordBackfill implements RecordSink {
    private final RecordParser parser = new RecordParser();
    private final Ingest ingest;
    private final Clues clues;
    private final Tables tables;
    private final CapturedTable table;
    private final DeclaredCascades cascades;
    private final List<UnloggedChange> misread = new ArrayList<>();
    private final OpenSnapshot snapshot;

    /** Opens the snapshot. */
    public RecordBackfill(Ingest ingest, SourceTable wanted, String memo, ConnectorSettings settings) {
        this.ingest = ingest;
        Memo known = Memo.parse(memo);
        clues = new Clues(known.clues(), settings);
        tables = new Tables(known.schemas(), skipped -> {});
        table = new CapturedTable(ingest, wanted, OtherTypes.UNDECODABLE, clues);
        // The followed tables are not read, but they keep their events from a wanted namesake.
        Stream<CapturedTable> followed = ingest.tables().stream()
                .filter(other -> other.number() != wanted.number())
                .map(other -> new CapturedTable(ingest, other, OtherTypes.REFUSED, clues));
        tables.capture(Stream.concat(Stream.of(table), followed).toList());
        tables.rivalryOf(table).ifPresent(rivalry -> {
            throw rivalry;
        });
        cascades = new DeclaredCascades(List.of(table));
        snapshot = new OpenSnapshot(ingest, List.of(table));
    }

    @Override
    public void snapshotRow(byte[] value) {
        change(value);
    }

    /** Takes the CREATE TABLE records of the connector's snapshot, after its rows. */
    public void define(List<byte[]> values) {
        DefinedScales scales = new DefinedScales();
        values.forEach(value -> scales.note(parser.parse(value)));
        misread.addAll(scales.takeMisread(tables, clues));
    }

    @Override
    public void change(byte[] value) {
        Event event = parser.parse(value);
        MySqlStatement statement = event.statement();
        if (statement != null && event.operation() == Event.Operation.NONE) {
            StatementEffects.changesBy(statement, tables).forEach(this::obey);
        } else if (table.equals(tables.find(event.origin()))) {
            snapshot.add(table.read(event));
            cascades.setOffBy(event).forEach(this::obey);
        }
    }

    /** A table that is dropped and made anew has only the rows of its later events. */
    private void obey(UnloggedChange change) {
        if (!change.table().equals(table)) {
            return;
        }
        if (change.empties()) {
            misread.clear();
            snapshot.add(new Change(table.number(), false, null, null));
        } else if (change.isOfRows()) {
            throw change.cause();
        } else {
            change.alterIn(ingest);
        }
    }

    @Override
    public String memo() {
        return new Memo(clues.letters(), tables.schemas()).text();
    }

    @Override
    public void commitSnapshot(Instant time, String position) {
        misread.forEach(each -> DefinedScales.refuseOrAlter(each, ingest));
        snapshot.commit(time, position);
    }
}
