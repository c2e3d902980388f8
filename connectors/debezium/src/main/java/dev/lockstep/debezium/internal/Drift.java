package dev.lockstep.debezium.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.source.SourceTable;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/**
 * How the source's columns differ from those that the store knows. There is none where rows can no longer be
 * identified: the factories throw SCHEMA_CHANGED instead.
 *
 * @param places for each stored column, the index of the sent column that fills it, or {@link #NOT_SENT}
 * @param changed the stored columns that were dropped, renamed or redefined. Those of the key still have a place.
 */
record Drift(List<Integer> places, Set<String> changed) {
    static final int NOT_SENT = -1;

    /** By the catalog, which also shows what keeps its name and type. The sent columns are its streamed ones. */
    static Drift inCatalog(SourceTable table, TableDefinition now) {
        Origin origin = Origin.of(table);
        if (now.oid() != origin.table()) {
            throw loss(table, "another table has taken its name", now.describe());
        }
        IntUnaryOperator placeOf = index -> {
            Origin.Mark mark = origin.columns().get(index);
            return now.attribute(mark.number())
                    .filter(attribute -> !isRedefined(origin, mark, now, attribute))
                    .map(attribute -> now.placeOf(attribute.number()))
                    .orElse(NOT_SENT);
        };
        return of(table, now.streamedColumns(), placeOf, now.describe());
    }

    /** By the columns of an event, which may be older than the catalog. */
    static Drift inEvent(SourceTable table, List<Column> sent, Supplier<Optional<TableDefinition>> catalog) {
        ColumnPlaces places = new ColumnPlaces(table, sent, catalog);
        return of(table, sent, places::of, new Schema(sent, Optional.empty()).describe());
    }

    /** The error for a table that cannot be followed any further. */
    static LockstepException loss(SourceTable table, String reason) {
        return ErrorCode.SCHEMA_CHANGED
                .error(table.name() + " cannot be followed: " + reason)
                .with(Fact.TABLE, table.name());
    }

    static LockstepException loss(SourceTable table, String reason, String definition) {
        String stored = table.relation().schema().describe();
        return loss(table, reason + "; the store has " + stored + ", and the source has " + definition);
    }

    private static Drift of(SourceTable table, List<Column> sent, IntUnaryOperator placeOf, String definition) {
        Schema schema = table.relation().schema();
        List<Origin.Mark> marks = Origin.of(table).columns();
        List<Integer> places = new ArrayList<>();
        Set<String> changed = new LinkedHashSet<>();
        for (int i = 0; i < marks.size(); i++) {
            if (marks.get(i).isGenerated()) {
                places.add(NOT_SENT);
                continue;
            }
            Column stored = schema.columns().get(i);
            int place = placeOf.applyAsInt(i);
            boolean keepsType = place != NOT_SENT
                    && ColumnTypes.accepts(stored.type(), sent.get(place).type());
            boolean isSame = keepsType && sent.get(place).name().equals(stored.name());
            if (!isSame) {
                changed.add(stored.name());
            }
            if (!schema.key().orElse(List.of()).contains(i)) {
                places.add(isSame && !table.altered().contains(stored.name()) ? place : NOT_SENT);
            } else if (keepsType
                    || (place != NOT_SENT
                            && ColumnTypes.widens(stored.type(), sent.get(place).type()))) {
                places.add(place);
            } else {
                throw loss(table, "a key column was dropped or rewritten", definition)
                        .with(Fact.COLUMN, stored.name());
            }
        }
        return new Drift(places, changed);
    }

    /** Whether a column may hold other values than it did, though a comparison of Lockstep's types would not tell. */
    private static boolean isRedefined(
            Origin origin, Origin.Mark mark, TableDefinition now, TableDefinition.Attribute attribute) {
        if (mark.type() != attribute.type() || mark.modifier() != attribute.modifier()) {
            return attribute.column().type().kind() == Kind.OTHER;
        }
        // ALTER TYPE ... USING writes the column's entry and the table's file in one transaction.
        return attribute.cameWithFile()
                && now.file() != origin.file()
                && mark.stamp() != 0
                && mark.stamp() != attribute.stamp();
    }
}
