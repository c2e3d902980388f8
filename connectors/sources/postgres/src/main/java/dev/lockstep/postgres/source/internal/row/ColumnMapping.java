package dev.lockstep.postgres.source.internal.row;

import static dev.lockstep.postgres.source.internal.catalog.TableDefinition.NOT_SENT;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.postgres.source.internal.catalog.StoredColumn;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableLoss;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * Maps the columns that the server sends onto those of the store.
 *
 * @param places for each stored column, the index of the sent column that fills it, or {@link TableDefinition#NOT_SENT}
 */
public record ColumnMapping(List<Integer> places) {

    /** The indexes of the sent columns whose values the store takes, in order. */
    public List<Integer> usedPlaces() {
        return places.stream()
                .filter(place -> place != NOT_SENT)
                .distinct()
                .sorted()
                .toList();
    }

    /** For rows that have only the {@link #usedPlaces}. */
    public ColumnMapping narrowed() {
        return new ColumnMapping(places.stream().map(usedPlaces()::indexOf).toList());
    }

    /** Maps onto a definition's streamed columns, by their numbers. One that has changed is left out. In the key, it throws SCHEMA_CHANGED. */
    public static ColumnMapping inCatalog(TypedTable table, TableDefinition now) {
        if (now.oid() != TableOrigin.of(table).table()) {
            throw TableLoss.of(table, "another table has taken its name");
        }
        return of(
                table,
                column -> now.placeOf(column.origin().number()),
                place -> now.streamedColumns().get(place).type(),
                StoredColumn::isKey);
    }

    /** Maps by the columns of an event, which may be older than the store's definition. A misfit throws SCHEMA_CHANGED. */
    public static ColumnMapping inEvent(
            TypedTable table, List<SentColumn> sent, Supplier<Optional<TableDefinition>> catalog) {
        return of(
                table,
                new ColumnPlaces(table, sent, catalog)::of,
                place -> sent.get(place).column().type(),
                StoredColumn::isFilled);
    }

    private static ColumnMapping of(
            TypedTable table,
            ToIntFunction<StoredColumn> placeOf,
            IntFunction<Type> typeAt,
            Predicate<StoredColumn> isRequired) {
        List<Integer> places = new ArrayList<>();
        for (StoredColumn column : StoredColumn.allOf(table)) {
            int place = column.isFilled() ? placeOf.applyAsInt(column) : NOT_SENT;
            boolean fits = place != NOT_SENT
                    && fits(typeAt.apply(place), column.column().type());
            if (!fits && isRequired.test(column)) {
                throw TableLoss.of(table, "the column " + column.name() + " was dropped, renamed or retyped")
                        .with(Fact.COLUMN, column.name());
            }
            places.add(fits ? place : NOT_SENT);
        }
        return new ColumnMapping(List.copyOf(places));
    }

    /**
     * A change of type that alters values of one kind rewrites the table, which the catalog shows. Of an array, an enum or a
     * domain, an event does not even tell the kind.
     */
    private static boolean fits(Type sent, Type stored) {
        return sent.kind() == stored.kind()
                || (sent.kind().isInteger() && stored.kind().isInteger())
                || sent.kind() == Kind.OTHER
                || stored.kind() == Kind.OTHER;
    }
}
