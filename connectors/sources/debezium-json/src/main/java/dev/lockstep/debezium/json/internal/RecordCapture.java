package dev.lockstep.debezium.json.internal;

import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** Gives the engine a store's first snapshot, if it has none, and the changes to its tables from then on. */
public final class RecordCapture implements RecordSink {
    /** The memo before any record. */
    public static final String NO_MEMO = ":";

    private final RecordParser parser = new RecordParser();
    private final Clues clues;
    private final Capture capture;

    public RecordCapture(Ingest ingest, String memo, ConnectorSettings settings, Consumer<String> notices) {
        Memo known = Memo.parse(memo);
        clues = new Clues(known.clues(), settings);
        capture = new Capture(
                ingest, change -> ContradictedRows.passOrLose(change, ingest), known.schemas(), clues, notices);
    }

    /** Opens the first snapshot for the tables that are wanted now, unless it is open. */
    public void beginSnapshot() {
        capture.beginSnapshot();
    }

    public List<SourceTable> tables() {
        return capture.tables();
    }

    @Override
    public void snapshotRow(byte[] value) {
        capture.snapshotRow(parser.parse(value));
    }

    /** Takes the CREATE TABLE records of the open snapshot, after its rows. */
    public void define(List<byte[]> values) {
        values.forEach(value -> capture.define(parser.parse(value)));
    }

    @Override
    public void change(byte[] value) {
        Event event = parser.parse(value);
        MySqlStatement statement = event.statement();
        if (statement != null && event.operation() == Event.Operation.NONE) {
            capture.changesBy(statement).forEach(capture::giveUp);
        } else {
            capture.change(event);
        }
    }

    @Override
    public String memo() {
        return new Memo(clues.letters(), capture.schemas()).text();
    }

    @Override
    public void commitSnapshot(Instant time, String position) {
        capture.commitSnapshot(time, position);
    }
}
