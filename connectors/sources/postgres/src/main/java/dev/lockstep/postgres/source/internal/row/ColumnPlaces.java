package dev.lockstep.postgres.source.internal.row;

import static dev.lockstep.postgres.source.internal.catalog.TableDefinition.NOT_SENT;

import dev.lockstep.postgres.source.internal.catalog.StoredColumn;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Finds the store's columns among those of an event, which come by name and without their numbers. The store takes a new name
 * as soon as the catalog shows it, so an event may have any that the column has had, and even one that was never seen.
 */
final class ColumnPlaces {
    private final List<String> stored;
    private final List<String> sent;
    private final Supplier<Optional<TableDefinition>> catalog;

    /** Each partition has an order of its own, so there the names are all that an event has to go by. */
    private final boolean hasOrder;

    ColumnPlaces(TypedTable table, List<SentColumn> sent, Supplier<Optional<TableDefinition>> catalog) {
        this.stored = table.relation().schema().names();
        this.sent = sent.stream().map(SentColumn::name).toList();
        this.catalog = catalog;
        this.hasOrder = !table.relation().isPartitioned();
    }

    /** The index among the sent columns of a stored one, or {@link TableDefinition#NOT_SENT} if there is any doubt. */
    int of(StoredColumn column) {
        if (column.origin().formerNames().isEmpty()) {
            return sent.indexOf(column.name());
        }
        int place = column.origin().place();
        // It has never moved if no column before it was dropped, unless one was generated once.
        boolean isInPlace = hasOrder && place == column.origin().number() - 1 && place < sent.size();
        if (isInPlace
                && (column.names().anyMatch(sent.get(place)::equals)
                        || column.names().noneMatch(sent::contains))) {
            return place;
        }
        List<String> candidates = hasOrder
                ? sent.subList(
                        Math.min(place, sent.size()), Math.min(column.origin().number(), sent.size()))
                : sent;
        // When another column took one of its former names, the table was copied again, so no event has it under that
        // one.
        List<String> matches = candidates.stream()
                .filter(name -> name.equals(column.name())
                        || (column.origin().formerNames().contains(name) && !stored.contains(name)))
                .toList();
        // Its present name may have been another column's, while it had one that was never seen.
        boolean isCertain = matches.size() == 1 && (!matches.contains(column.name()) || areKnown(candidates));
        return isCertain ? sent.indexOf(matches.get(0)) : NOT_SENT;
    }

    private boolean areKnown(List<String> names) {
        return stored.containsAll(names)
                || catalog.get()
                        .filter(now -> now.relation().schema().names().containsAll(names))
                        .isPresent();
    }
}
