package dev.lockstep.debezium.mysql.internal.table;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.mysql.Encoding;
import dev.lockstep.format.internal.mysql.MySqlColumn;
import dev.lockstep.format.internal.mysql.MySqlTable;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * How a table's columns, as the log has them at some position, lie in the rows that the store keeps.
 *
 * @param encoding that of a new column which names none
 * @param altered the stored columns that are no longer what they were
 */
record Shape(Relation stored, List<Slot> slots, Encoding encoding, Set<String> altered) {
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
    static Shape of(Relation stored, MySqlTable definition) {
        List<Column> columns = stored.schema().columns();
        List<Slot> slots = definition.columns().stream()
                .map(column -> new Slot(
                        column, columns.indexOf(column.inTable(definition.name().name()))))
                .toList();
        Set<String> altered = new TreeSet<>(stored.schema().names());
        slots.stream().filter(slot -> slot.place != NOT_KEPT).forEach(slot -> altered.remove(slot.column.name()));
        return new Shape(stored, slots, definition.encoding(), altered).withKeyOf(definition);
    }

    /** Leaves out the columns that a later definition lacks, or has in another form. */
    Shape within(MySqlTable later) {
        List<Slot> kept = slots.stream()
                .filter(slot -> later.column(slot.column.name())
                        .filter(now -> now.keepsValuesOf(slot.column))
                        .isPresent())
                .toList();
        return new Shape(stored, kept, encoding, altered).withKeyOf(later);
    }

    private Shape withKeyOf(MySqlTable definition) {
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

    /** For people. */
    String describe() {
        return new Schema(
                        slots.stream()
                                .map(slot -> slot.column.inTable(stored.name().name()))
                                .toList(),
                        Optional.empty())
                .describe();
    }
}
