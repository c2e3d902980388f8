package dev.lockstep.debezium.json.internal;

import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.spi.internal.source.SourceTable;
import dev.lockstep.spi.source.SourceContext;
import java.time.Instant;
import java.util.List;

/** Makes the snapshot of one table that is wanted later, out of records that are in order: its snapshot rows, then its changes. */
public final class RecordBackfill implements RecordSink {
    private final RecordParser parser = new RecordParser();
    private final BatchingWriter out;
    private final BackfillDecoder decoder;
    private final CapturedTable table;
    private final OpenSnapshot snapshot;

    /** Opens the snapshot. */
    public RecordBackfill(SourceContext context, SourceTable wanted, String memo, ConnectorSettings settings) {
        out = BatchingWriter.immediate(context);
        decoder = new BackfillDecoder(out, List.of(wanted), Memo.parse(memo), settings, false);
        table = decoder.wanted().get(0);
        decoder.rivalryOf(table).ifPresent(rivalry -> {
            throw rivalry;
        });
        snapshot = new OpenSnapshot(out, List.of(table));
    }

    @Override
    public void snapshotRow(byte[] value) {
        change(value);
    }

    /** Takes the values of the snapshot's CREATE TABLE records, after its rows. */
    public void define(List<byte[]> values) {
        values.forEach(value -> decoder.define(parser.parse(value)));
    }

    @Override
    public void change(byte[] value) {
        Event event = parser.parse(value);
        MySqlStatement statement = event.statement();
        if (statement != null && event.operation() == Event.Operation.NONE) {
            decoder.changesBy(statement, event).forEach(this::apply);
        } else if (decoder.tableOf(event) != null) {
            snapshot.add(table.read(event));
            decoder.cascadesOf(event).forEach(this::apply);
        }
    }

    private void apply(UnloggedChange change) {
        if (change.empties()) {
            snapshot.add(Change.truncate(table.source()));
        } else if (change.isOfRows()) {
            throw change.cause();
        } else {
            change.reportColumnsTo(out.reporter());
        }
    }

    @Override
    public String memo() {
        return decoder.memo().text();
    }

    @Override
    public void commitSnapshot(Instant time, String position) {
        decoder.misreadColumns().forEach(each -> DefinedScales.refuseOrAlter(each, out));
        snapshot.commit(time, position);
    }
}
