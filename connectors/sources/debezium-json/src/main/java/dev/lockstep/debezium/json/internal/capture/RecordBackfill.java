package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.event.RecordParser;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceContext;
import java.time.Instant;
import java.util.List;

/** Makes the snapshot of one table that is wanted later, out of records that are in order: its snapshot rows, then its changes. */
public final class RecordBackfill implements RecordSink {
    private final RecordParser parser = new RecordParser();
    private final BatchingWriter out;
    private final BackfillDecoder decoder;
    private final TableDecoder table;
    private final OpenSnapshot snapshot;

    /** Opens the snapshot. */
    public RecordBackfill(SourceContext context, TypedTable wanted, String decoderState, ConnectorSettings settings) {
        out = BatchingWriter.immediate(context);
        decoder = new BackfillDecoder(out, List.of(wanted), DecoderState.parse(decoderState), settings, false);
        table = decoder.wanted().get(0);
        decoder.nameConflictOf(table).ifPresent(conflict -> {
            throw conflict;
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
        DebeziumEvent event = parser.parse(value);
        MySqlStatement statement = event.statement();
        if (statement != null && event.operation() == DebeziumEvent.Operation.NONE) {
            decoder.changesBy(statement, event).forEach(this::apply);
        } else if (decoder.tableOf(event) != null) {
            snapshot.add(table.read(event));
            decoder.cascadesOf(event).forEach(this::apply);
        }
    }

    private void apply(UnloggedChange change) {
        if (change.empties()) {
            snapshot.add(EventChange.truncate(table.source()));
        } else if (change.isOfRows()) {
            throw change.cause();
        } else {
            change.reportColumnsTo(out.reporter());
        }
    }

    @Override
    public String decoderState() {
        return decoder.decoderState().text();
    }

    @Override
    public void commitSnapshot(Instant time, String position) {
        decoder.misreadColumns().forEach(each -> DefinedScales.refuseOrAlter(each, out));
        snapshot.commit(time, position);
    }
}
