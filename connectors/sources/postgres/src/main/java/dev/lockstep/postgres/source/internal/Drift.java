package dev.lockstep.postgres.source.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/**
 * How the source's columns differ from those that the store knows. There is none where rows can no longer be
 * identified: the factories throw SCHEMA_CHANGED instead.
 *
 * @param places for each stored column, the index of the sent column that fills it, or {@link #NOT_SENT}
 * @param types for each stored column, the type by which its text is read
 * @param changed the stored columns that were dropped, renamed or redefined. Those of the key still have a place.
 */
record Drift(List<Integer> places, List<Type> types, Set<String> changed) {
    static final int NOT_SENT = -1;

    /** The indexes of the sent columns whose values the store takes, in order. */
    List<Integer> usedPlaces() {
        return places.stream()
                .filter(place -> place != NOT_SENT)
                .distinct()
                .sorted()
                .toList();
    }

    /** For rows that have only the {@link #usedPlaces}. */
    Drift narrowed() {
        return new Drift(places.stream().map(usedPlaces()::indexOf).toList(), types, changed);
    }

    /** By the catalog, which also shows what keeps its name and type. The sent columns are its streamed ones. */
    static Drift inCatalog(SourceTable table, TableDefinition now) {
        Origin origin = Origin.of(table);
        if (now.oid() != origin.table()) {
            throw loss(table, "another table has taken its name", now.describe());
        }
        IntUnaryOperator placeOf = index -> {
            Origin.Mark mark = origin.columns().get(index);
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

    /** By the columns of an event, which may be older than the catalog. */
    static Drift inEvent(SourceTable table, List<SentColumn> sent, Supplier<Optional<TableDefinition>> catalog) {
        Schema schema = SentColumn.schemaOf(sent);
        List<Origin.Mark> marks = Origin.of(table).columns();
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

    private static Type storedType(SourceTable table, int column) {
        return table.relation().schema().columns().get(column).type();
    }

    /** The error for a table that cannot be followed any further. */
    static LockstepException loss(SourceTable table, String reason) {
        return ErrorCode.SCHEMA_CHANGED
                .error(table.name() + " cannot be followed: " + reason)
                .with(Fact.TABLE, table.name());
    }

    static LockstepException gone(SourceTable table) {
        return loss(table, "it was dropped or renamed");
    }

    static LockstepException loss(SourceTable table, String reason, String definition) {
        String stored = table.relation().schema().describe();
        return loss(table, reason + "; the store has " + stored + ", and the source has " + definition);
    }

    /** @param sentFor the sent column for the index of a stored one and its place */
    private static Drift of(
            SourceTable table,
            IntUnaryOperator placeOf,
            BiFunction<Integer, Integer, Column> sentFor,
            String definition) {
        Schema schema = table.relation().schema();
        List<Origin.Mark> marks = Origin.of(table).columns();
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
                throw loss(table, "a key column was dropped or rewritten", definition)
                        .with(Fact.COLUMN, stored.name());
            }
        }
        return new Drift(places, types, changed);
    }

    /** Whether a column may hold other values than it did, though a comparison of Lockstep's types would not tell. */
    private static boolean isRedefined(Origin.Mark mark, TableDefinition.Attribute attribute) {
        return (mark.type() != attribute.type() || mark.modifier() != attribute.modifier())
                && ColumnTypes.isRigid(attribute.column().type());
    }
}
