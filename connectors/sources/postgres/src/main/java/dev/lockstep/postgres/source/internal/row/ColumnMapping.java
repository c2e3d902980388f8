package dev.lockstep.postgres.source.internal.row;

import static dev.lockstep.postgres.source.internal.catalog.TableDefinition.NOT_SENT;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.postgres.source.internal.catalog.ColumnTypes;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableLoss;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/**
 * Maps the columns that the server sends onto those that the store keeps, which differ after DDL. If the key can no
 * longer be mapped, the factories throw SCHEMA_CHANGED.
 *
 * @param places for each stored column, the index of the sent column that fills it, or {@link TableDefinition#NOT_SENT}
 * @param types for each stored column, the type by which its text is read
 * @param changed the stored columns that were dropped, renamed or redefined. Those of the key still have a place.
 */
public record ColumnMapping(List<Integer> places, List<Type> types, Set<String> changed) {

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
        return new ColumnMapping(places.stream().map(usedPlaces()::indexOf).toList(), types, changed);
    }

    /** Maps by the catalog, which also shows a column that was replaced by one of the same name and type. */
    public static ColumnMapping inCatalog(TypedTable table, TableDefinition now) {
        TableOrigin origin = TableOrigin.of(table);
        if (now.oid() != origin.table()) {
            throw TableLoss.of(table, "another table has taken its name", now.describe());
        }
        IntUnaryOperator placeOf = index -> {
            TableOrigin.ColumnOrigin mark = origin.columns().get(index);
            return now.attribute(mark.number())
                    .filter(attribute -> !isRedefined(mark, attribute))
                    .filter(attribute -> attribute
                            .labelsUpTo(mark.newestLabel())
                            .equals(storedType(table, index).scalar().labels()))
                    .map(attribute -> now.placeOf(attribute.number()))
                    .orElse(NOT_SENT);
        };
        List<Column> sent = now.streamedColumns();
        return of(table, placeOf, (index, place) -> sent.get(place), now.describe());
    }

    /** Maps by the columns of an event, which may be older than the catalog. */
    public static ColumnMapping inEvent(
            TypedTable table, List<SentColumn> sent, Supplier<Optional<TableDefinition>> catalog) {
        Schema schema = SentColumn.schemaOf(sent);
        List<TableOrigin.ColumnOrigin> marks = TableOrigin.of(table).columns();
        BiFunction<Integer, Integer, Column> sentFor = (index, place) -> {
            Column column = schema.columns().get(place);
            boolean isAsAtSnapshot = marks.get(index).type() == sent.get(place).type()
                    && marks.get(index).modifier() == sent.get(place).modifier();
            return isAsAtSnapshot && column.type().kind() == Kind.OTHER
                    ? new Column(column.name(), storedType(table, index), true)
                    : column;
        };
        return of(table, new ColumnPlaces(table, schema.columns(), catalog)::of, sentFor, schema.describe());
    }

    private static Type storedType(TypedTable table, int column) {
        return table.relation().schema().columns().get(column).type();
    }

    /** @param sentFor the sent column for the index of a stored one and its place */
    private static ColumnMapping of(
            TypedTable table,
            IntUnaryOperator placeOf,
            BiFunction<Integer, Integer, Column> sentFor,
            String definition) {
        Schema schema = table.relation().schema();
        List<TableOrigin.ColumnOrigin> marks = TableOrigin.of(table).columns();
        List<Integer> places = new ArrayList<>();
        List<Type> types = new ArrayList<>(schema.types());
        Set<String> changed = new LinkedHashSet<>();
        for (int i = 0; i < marks.size(); i++) {
            Column stored = schema.columns().get(i);
            if (marks.get(i).isGenerated() || table.omitted().contains(stored.name())) {
                places.add(NOT_SENT);
                continue;
            }
            int place = placeOf.applyAsInt(i);
            Column sent = place == NOT_SENT ? null : sentFor.apply(i, place);
            boolean keepsType = sent != null && ColumnTypes.accepts(stored.type(), sent.type());
            boolean isSame = sent != null && keepsType && sent.name().equals(stored.name());
            if (!isSame) {
                changed.add(stored.name());
            }
            if (!schema.key().orElse(List.of()).contains(i)) {
                places.add(isSame && !table.altered().contains(stored.name()) ? place : NOT_SENT);
            } else if (keepsType) {
                places.add(place);
            } else if (sent != null && ColumnTypes.widens(stored.type(), sent.type())) {
                places.add(place);
                types.set(i, sent.type());
            } else {
                throw TableLoss.of(table, "a key column was dropped or rewritten", definition)
                        .with(Fact.COLUMN, stored.name());
            }
        }
        return new ColumnMapping(places, types, changed);
    }

    /** Whether a column may hold other values than it did, though a comparison of Lockstep's types would not tell. */
    private static boolean isRedefined(TableOrigin.ColumnOrigin mark, TableDefinition.Attribute attribute) {
        return (mark.type() != attribute.type() || mark.modifier() != attribute.modifier())
                && ColumnTypes.isRigid(attribute.column().type());
    }
}
