package dev.lockstep.postgres.source.internal.row;

import static dev.lockstep.postgres.source.internal.catalog.TableDefinition.NOT_SENT;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Finds the store's columns among those of an event, which come by name and without their numbers. Names can be changed
 * and swapped, but the order cannot: a column moves only when one before it is dropped, and new ones come last.
 */
final class ColumnPlaces {
    private final List<TableOrigin.ColumnOrigin> marks;
    private final List<String> sent;
    private final List<Integer> byName;
    private final Optional<TableDefinition> now;

    /** Each partition has an order of its own, so there the names are all that an event has to go by. */
    private final boolean hasOrder;

    /** Asks the catalog only if a column's name is no longer at the index that it had at the snapshot. */
    ColumnPlaces(TypedTable table, List<Column> sentColumns, Supplier<Optional<TableDefinition>> catalog) {
        marks = TableOrigin.of(table).columns();
        sent = namesOf(sentColumns);
        List<String> stored = table.relation().schema().names();
        byName = IntStream.range(0, marks.size())
                .mapToObj(i -> marks.get(i).place() == NOT_SENT ? NOT_SENT : sent.indexOf(stored.get(i)))
                .toList();
        hasOrder = !table.relation().isPartitioned();
        now = !hasOrder
                        || byName.equals(marks.stream()
                                .map(TableOrigin.ColumnOrigin::place)
                                .toList())
                ? Optional.empty()
                : catalog.get();
    }

    /** The index among the sent columns of a stored one, or {@link TableDefinition#NOT_SENT} if there is any doubt. */
    int of(int column) {
        TableOrigin.ColumnOrigin mark = marks.get(column);
        if (now.isPresent()) {
            int place = now.get().placeOf(mark.number());
            boolean hasNeverMoved = place == mark.place();
            if (hasNeverMoved || namesOf(now.get().streamedColumns()).equals(sent)) {
                return place;
            }
        }
        boolean keepsOrder = IntStream.range(0, marks.size())
                .filter(other -> byName.get(other) != NOT_SENT)
                .allMatch(
                        other -> (marks.get(other).place() < mark.place()) == (byName.get(other) < byName.get(column)));
        return keepsOrder || !hasOrder ? byName.get(column) : NOT_SENT;
    }

    private static List<String> namesOf(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }
}
