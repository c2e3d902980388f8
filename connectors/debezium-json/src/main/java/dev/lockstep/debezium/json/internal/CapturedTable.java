package dev.lockstep.debezium.json.internal;

import dev.lockstep.debezium.json.internal.RowDecoder.Image;
import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.source.Ingest;
import dev.lockstep.format.internal.source.SourceTable;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;

/** Hands the events of one table to the engine, as rows. */
final class CapturedTable {
    private final Ingest ingest;
    private final int number;
    private final Relation relation;
    private final RowDecoder rows;

    CapturedTable(Ingest ingest, SourceTable table, Clues clues) {
        this.ingest = ingest;
        this.number = table.number();
        this.relation = table.relation();
        this.rows = new RowDecoder(relation.schema(), clues);
    }

    int number() {
        return number;
    }

    RelationName name() {
        return relation.name();
    }

    void apply(Event event) {
        try {
            rows.use(event.embeddedSchema());
            switch (event.operation()) {
                case SNAPSHOT_ROW -> ingest.insert(number, rows.decode(event.after(), Image.SNAPSHOT));
                case INSERT -> ingest.insert(number, rows.decode(event.after(), Image.AFTER));
                case UPDATE -> {
                    boolean keyStays =
                            event.before() == null && relation.schema().key().isPresent();
                    ingest.update(number, keyStays ? null : oldRow(event), rows.decode(event.after(), Image.AFTER));
                }
                case DELETE -> ingest.delete(number, oldRow(event));
                case TRUNCATE -> ingest.truncate(number);
                case MESSAGE, BEGIN, END, NONE -> throw new IllegalArgumentException("no change: " + event.operation());
            }
        } catch (LockstepException e) {
            throw e.code().facts().contains(Fact.TABLE) ? e.with(Fact.TABLE, name()) : e;
        }
    }

    private byte[] oldRow(Event event) {
        JsonObject before = event.before();
        if (before == null) {
            throw ErrorCode.ROW_UNIDENTIFIED.error("the event has no row in before, so it names no row to change");
        }
        return rows.decode(before, Image.BEFORE);
    }
}
