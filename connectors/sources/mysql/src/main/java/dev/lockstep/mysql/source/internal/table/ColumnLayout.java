package dev.lockstep.mysql.source.internal.table;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.mysql.ddl.internal.Cascade;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.TextEncoding;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * How a table's columns, as the log has them at some position, lie in the rows that the store keeps.
 *
 * @param encoding that of a new column which names none
 * @param altered the stored columns that are no longer what they were
 * @param cascades those of its snapshot that it still has
 */
record ColumnLayout(
        Relation stored, List<Slot> slots, TextEncoding encoding, Set<String> altered, List<Cascade> cascades) {
    static final int NOT_KEPT = -1;

    /** @param place its index in the stored row, or NOT_KEPT */
    record Slot(MySqlColumn column, int place, boolean isRead) {
        /** A virtual column's value is not always in the log. */
        Slot(MySqlColumn column, int place) {
            this(
                    column,
                    place,
                    place != NOT_KEPT && column.isReadable() && column.storage() != MySqlColumn.Storage.VIRTUAL);
        }
    }

    /** Matches columns by name and type. Fails with SCHEMA_CHANGED if the key is another. */
    static ColumnLayout of(TypedTable table, MySqlTable definition) {
        Relation stored = table.relation();
        List<Slot> slots = definition.columns().stream()
                .map(column -> new Slot(
                        column, placeOf(column.inTable(definition.name().name()), table)))
                .toList();
        Set<String> altered = new TreeSet<>(stored.schema().names());
        altered.removeAll(table.omitted());
        slots.stream().filter(slot -> slot.place != NOT_KEPT).forEach(slot -> altered.remove(slot.column.name()));
        return new ColumnLayout(stored, slots, definition.encoding(), altered, definition.cascades())
                .withKeyOf(definition);
    }

    /**
     * A column's index in the stored row. One that has gained labels, or allows null now, is kept until a row has such
     * a value.
     */
    private static int placeOf(Column now, TypedTable table) {
        Schema schema = table.relation().schema();
        int place = schema.names().indexOf(now.name());
        if (place < 0 || table.omitted().contains(now.name())) {
            return NOT_KEPT;
        }
        Type type = schema.columns().get(place).type();
        boolean hasGainedLabels = !type.labels().isEmpty()
                && Collections.indexOfSubList(now.type().labels(), type.labels()) == 0;
        return type.equals(now.type()) || hasGainedLabels ? place : NOT_KEPT;
    }

    /** Leaves out the columns that a later definition lacks, or has in another form. */
    ColumnLayout within(MySqlTable later) {
        List<Slot> kept = slots.stream()
                .filter(slot -> later.column(slot.column.name())
                        .filter(now -> now.keepsValuesOf(slot.column))
                        .isPresent())
                .toList();
        return new ColumnLayout(stored, kept, encoding, altered, cascades).withKeyOf(later);
    }

    private ColumnLayout withKeyOf(MySqlTable definition) {
        List<Integer> key = stored.schema().key().orElse(List.of());
        List<String> names = key.stream()
                .flatMap(place -> slots.stream().filter(slot -> slot.place == place))
                .map(slot -> slot.column.name())
                .toList();
        if (names.size() != key.size() || !names.equals(definition.key())) {
            throw ErrorCode.SCHEMA_CHANGED
                    .error("the table's primary key has changed")
                    .with(Fact.TABLE, stored.name());
        }
        return this;
    }

    boolean isInKey(Slot slot) {
        return stored.schema().key().filter(key -> key.contains(slot.place)).isPresent();
    }

    String storedName(Slot slot) {
        return stored.schema().names().get(slot.place);
    }

    /** The columns, for a message. */
    String describe() {
        return new Schema(
                        slots.stream()
                                .map(slot -> slot.column.inTable(stored.name().name()))
                                .toList(),
                        Optional.empty())
                .describe();
    }
}
