package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.debezium.json.internal.capture.EventChange.Action;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent.Operation;
import dev.lockstep.debezium.json.internal.scan.JsonFields;
import dev.lockstep.debezium.json.internal.value.ColumnDefaults;
import dev.lockstep.debezium.json.internal.value.DecodingContext;
import dev.lockstep.debezium.json.internal.value.FieldMapping;
import dev.lockstep.debezium.json.internal.value.RowDecoder;
import dev.lockstep.debezium.json.internal.value.RowDecoder.Image;
import dev.lockstep.debezium.json.internal.value.RowDecoder.OtherTypes;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decodes the events of one table to changes, by the table's declared columns. */
public final class TableDecoder {
    private final TypedTable source;
    private final Schema schema;
    private final FieldMapping mapping;
    private final RowDecoder rows;
    private final DecodingContext decoding;

    private final List<Caveat> caveats;
    private final boolean checksOldRows;

    TableDecoder(BatchingWriter out, TypedTable source, OtherTypes otherTypes, DecodingContext decoding) {
        this.source = source;
        this.decoding = decoding;
        this.caveats = out.store().caveats(source);
        this.schema = source.relation().schema();
        this.checksOldRows = schema.key().isPresent();
        this.mapping = new FieldMapping(schema.columns(), new ColumnDefaults(caveats, decoding));
        this.rows = new RowDecoder(
                schema, mapping, otherTypes, decoding, column -> out.store().isRead(source, column));
        rows.ignore(source.altered());
    }

    public TypedTable source() {
        return source;
    }

    public int number() {
        return source.number();
    }

    public RelationName name() {
        return source.name();
    }

    Schema schema() {
        return schema;
    }

    List<Caveat> caveats() {
        return caveats;
    }

    FieldMapping mapping() {
        return mapping;
    }

    /** The fields of the last event, for people. */
    String definition() {
        return mapping.describe();
    }

    public EventChange read(DebeziumEvent event) {
        try {
            mapping.use(event.embeddedSchema());
            decoding.setOrigin(event.origin());
            return switch (event.operation()) {
                case SNAPSHOT_ROW ->
                    new EventChange(source, Action.INSERT, null, rows.decode(event.after(), Image.SNAPSHOT));
                case INSERT -> new EventChange(source, Action.INSERT, null, rows.decode(event.after(), Image.AFTER));
                case UPDATE -> update(event);
                // Only MySQL's deleted rows are checked. PostgreSQL may send each column's default beside the key.
                case DELETE ->
                    checksOldRows && decoding.isBinlog()
                            ? new EventChange(
                                    source, Action.EXCHANGE, rows.decode(before(event), Image.CHECKED_BEFORE), null)
                            : new EventChange(source, Action.DELETE, oldRow(event), null);
                case TRUNCATE -> EventChange.truncate(source);
                case MESSAGE, BEGIN, END, NONE -> throw new IllegalArgumentException("no change: " + event.operation());
            };
        } catch (LockstepException e) {
            throw withTableName(e);
        }
    }

    private EventChange update(DebeziumEvent event) {
        if (schema.key().isPresent() && !namesKey(event.before())) {
            return new EventChange(source, Action.UPDATE, null, rows.decode(event.after(), Image.AFTER));
        }
        return checksOldRows
                ? new EventChange(
                        source,
                        Action.EXCHANGE,
                        rows.decode(before(event), Image.CHECKED_BEFORE),
                        rows.decode(event.after(), Image.AFTER))
                : new EventChange(source, Action.UPDATE, oldRow(event), rows.decode(event.after(), Image.AFTER));
    }

    /**
     * Whether an old row has the key. Debezium sends a change of key as a delete and an insert, so an update without one keeps
     * its key.
     */
    private boolean namesKey(@Nullable JsonFields before) {
        if (before == null) {
            return false;
        }
        mapping.follow(before);
        return mapping.isAsDeclared() || !schema.orderColumns().stream().allMatch(mapping::lacks);
    }

    private byte[] oldRow(DebeziumEvent event) {
        return rows.decode(before(event), Image.BEFORE);
    }

    private static JsonFields before(DebeziumEvent event) {
        JsonFields before = event.before();
        if (before == null) {
            throw ErrorCode.ROW_UNIDENTIFIED.error("the event has no row in before, so it names no row to change");
        }
        return before;
    }

    /**
     * The columns that a streamed change shows to be dropped or of another type, apart from those that are already ignored.
     */
    Set<String> columnsChangedIn(DebeziumEvent event) {
        if (event.operation() == Operation.TRUNCATE) {
            return Set.of();
        }
        try {
            mapping.use(event.embeddedSchema());
            boolean isDelete = event.operation() == Operation.DELETE;
            JsonFields image = isDelete ? before(event) : event.after();
            mapping.follow(image);
            return mapping.isAsDeclared() ? Set.of() : changedColumns(isDelete);
        } catch (LockstepException e) {
            throw withTableName(e);
        }
    }

    private Set<String> changedColumns(boolean isDelete) {
        Set<String> changed = new LinkedHashSet<>();
        for (int column = 0; column < schema.columns().size(); column++) {
            // A delete may bring only the columns that identify its row.
            boolean gone =
                    mapping.lacks(column) && !rows.isNullIfAbsent(column) && (!isDelete || rows.identifiesBy(column));
            if ((gone || mapping.isRetyped(column)) && !rows.ignores(column)) {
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
    public LockstepException withTableName(LockstepException error) {
        return error.code().facts().contains(Fact.TABLE) ? error.with(Fact.TABLE, name()) : error;
    }
}
