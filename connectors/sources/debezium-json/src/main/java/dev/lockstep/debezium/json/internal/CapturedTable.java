package dev.lockstep.debezium.json.internal;

import dev.lockstep.debezium.json.internal.Change.Action;
import dev.lockstep.debezium.json.internal.Event.Operation;
import dev.lockstep.debezium.json.internal.RowDecoder.Image;
import dev.lockstep.debezium.json.internal.RowDecoder.OtherTypes;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decodes the events of one table to changes, by the table's declared columns. */
final class CapturedTable {
    private final SourceTable source;
    private final Schema schema;
    private final Shape shape;
    private final RowDecoder rows;
    private final Clues clues;

    private final List<Caveat> caveats;
    private final boolean checksOldRows;

    CapturedTable(BatchingWriter out, SourceTable source, OtherTypes otherTypes, Clues clues) {
        this.source = source;
        this.clues = clues;
        this.caveats = out.store().caveats(source);
        this.schema = source.relation().schema();
        this.checksOldRows = schema.key().isPresent();
        this.shape = new Shape(schema.columns(), new ColumnDefaults(caveats, clues));
        this.rows = new RowDecoder(
                schema, shape, otherTypes, clues, column -> out.store().isRead(source, column));
        rows.ignore(source.altered());
    }

    SourceTable source() {
        return source;
    }

    int number() {
        return source.number();
    }

    RelationName name() {
        return source.name();
    }

    Schema schema() {
        return schema;
    }

    List<Caveat> caveats() {
        return caveats;
    }

    Shape shape() {
        return shape;
    }

    /** The fields of the last event, for people. */
    String definition() {
        return shape.describe();
    }

    Change read(Event event) {
        try {
            shape.use(event.embeddedSchema());
            clues.noteOrigin(event.origin());
            return switch (event.operation()) {
                case SNAPSHOT_ROW ->
                    new Change(source, Action.INSERT, null, rows.decode(event.after(), Image.SNAPSHOT));
                case INSERT -> new Change(source, Action.INSERT, null, rows.decode(event.after(), Image.AFTER));
                case UPDATE -> update(event);
                // Only MySQL's deleted rows are checked. PostgreSQL may send each column's default beside the key.
                case DELETE ->
                    checksOldRows && clues.isBinlog()
                            ? new Change(source, Action.EXCHANGE, rows.decode(before(event), Image.WITNESS), null)
                            : new Change(source, Action.DELETE, oldRow(event), null);
                case TRUNCATE -> Change.truncate(source);
                case MESSAGE, BEGIN, END, NONE -> throw new IllegalArgumentException("no change: " + event.operation());
            };
        } catch (LockstepException e) {
            throw blame(e);
        }
    }

    private Change update(Event event) {
        if (schema.key().isPresent() && !namesKey(event.before())) {
            return new Change(source, Action.UPDATE, null, rows.decode(event.after(), Image.AFTER));
        }
        return checksOldRows
                ? new Change(
                        source,
                        Action.EXCHANGE,
                        rows.decode(before(event), Image.WITNESS),
                        rows.decode(event.after(), Image.AFTER))
                : new Change(source, Action.UPDATE, oldRow(event), rows.decode(event.after(), Image.AFTER));
    }

    /**
     * Whether an old row has the key. Debezium sends a change of key as a delete and an insert, so an update without one keeps
     * its key.
     */
    private boolean namesKey(@Nullable JsonObject before) {
        if (before == null) {
            return false;
        }
        shape.follow(before);
        return shape.isAsDeclared() || !schema.orderColumns().stream().allMatch(shape::lacks);
    }

    private byte[] oldRow(Event event) {
        return rows.decode(before(event), Image.BEFORE);
    }

    private static JsonObject before(Event event) {
        JsonObject before = event.before();
        if (before == null) {
            throw ErrorCode.ROW_UNIDENTIFIED.error("the event has no row in before, so it names no row to change");
        }
        return before;
    }

    /**
     * The columns that a streamed change shows to be dropped or of another type, apart from those that are already ignored.
     */
    Set<String> columnsChangedIn(Event event) {
        if (event.operation() == Operation.TRUNCATE) {
            return Set.of();
        }
        try {
            shape.use(event.embeddedSchema());
            boolean isDelete = event.operation() == Operation.DELETE;
            JsonObject image = isDelete ? before(event) : event.after();
            shape.follow(image);
            return shape.isAsDeclared() ? Set.of() : changedColumns(isDelete);
        } catch (LockstepException e) {
            throw blame(e);
        }
    }

    private Set<String> changedColumns(boolean isDelete) {
        Set<String> changed = new LinkedHashSet<>();
        for (int column = 0; column < schema.columns().size(); column++) {
            // A delete may bring only the columns that identify its row.
            boolean gone =
                    shape.lacks(column) && !rows.isNullIfAbsent(column) && (!isDelete || rows.identifiesBy(column));
            if ((gone || shape.isRetyped(column)) && !rows.ignores(column)) {
                changed.add(schema.columns().get(column).name());
            }
        }
        return changed;
    }

    List<String> keyColumnsAmong(Set<String> columns) {
        return schema.key().orElse(List.of()).stream()
                .map(schema.names()::get)
                .filter(columns::contains)
                .toList();
    }

    void ignore(Set<String> columns) {
        rows.ignore(columns);
    }

    /** Adds this table's name to an error, if its code takes one. */
    LockstepException blame(LockstepException error) {
        return error.code().facts().contains(Fact.TABLE) ? error.with(Fact.TABLE, name()) : error;
    }
}
