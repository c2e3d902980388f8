package dev.lockstep.postgres.source.internal.catalog;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Brings a table's {@link NameTrails} up to date with the catalog, so that renames and swaps which no look saw one at a time lead
 * where they would have led then. It searches the history only for a name that nobody has now. One tracer serves one snapshot,
 * and asks the history each question once, so that it notes nothing as old news that it has not followed.
 */
public final class NameTracer {
    private final PostgresSession session;
    private final NameScope schemas;
    private final Map<Long, NameScope> tablesBySchema = new HashMap<>();

    public NameTracer(PostgresSession session) {
        this.session = session;
        schemas = NameScope.ofSchemas(session);
    }

    /**
     * @param table with the new trails in its origin
     * @param now the table that it stands for, as {@link TableDefinition#find} gives it
     * @param hasMoved whether a trail has another holder or a new name
     * @param hasNewDoubt whether one has become untraceable
     */
    public record Traced(TypedTable table, Optional<TableDefinition> now, boolean hasMoved, boolean hasNewDoubt) {
        /** The name that a table which is gone would have to take to be back. */
        public Optional<RelationName> lastName() {
            NameTrails trails = NameTrails.of(table);
            return Optional.of(trails.schema())
                    .filter(schema -> !schema.names().isEmpty())
                    .map(schema ->
                            new RelationName(schema.lastName(), trails.table().lastName()));
        }
    }

    /** @param inUse the names by which views know the table */
    public Traced trace(TypedTable table, Set<RelationName> inUse) {
        NameTrails before = NameTrails.of(table);
        Optional<TableDefinition> now = TableDefinition.find(session, table, inUse);
        Optional<RelationName> only = inUse.stream().findAny().filter(unused -> inUse.size() == 1);
        NameTrail schema = from(before.schema(), only, table, RelationName::schema);
        NameTrail trail = from(before.table(), only, table, RelationName::name);

        if (!hasFirstNames(now, schema, trail)) {
            NameTrail scope = schema.advance(schemas);
            trail = advance(trail, schema.holder(), scope.holder());
            schema = scope;
            now = TableDefinition.find(session, with(table, before.with(schema, trail)), inUse);
        }
        if (now.isEmpty()) {
            return traced(table, before, before.with(schema, trail), now);
        }
        TableDefinition found = now.get();
        Map<Integer, NameTrail> columns =
                found.oid() == before.table().holder() && found.columnsStamp() == before.columnsStamp()
                        ? before.columns()
                        : advanceColumns(table, before, found);
        return traced(table, before, arrivingAt(found, before.with(schema, trail), before, columns), now);
    }

    private static Traced traced(TypedTable table, NameTrails before, NameTrails after, Optional<TableDefinition> now) {
        return new Traced(
                with(table, after),
                now,
                !after.haveSameHoldersAndNames(before),
                after.untraceableCount() > before.untraceableCount());
    }

    private static TypedTable with(TypedTable table, NameTrails trails) {
        return table.withOrigin(TableOrigin.of(table).with(trails).text());
    }

    /** Only the name that all views use, the stored one and those after it count, as for {@link TableDefinition#find}. */
    private static NameTrail from(
            NameTrail trail, Optional<RelationName> inUse, TypedTable table, Function<RelationName, String> part) {
        int stored = trail.names().indexOf(part.apply(table.name()));
        return stored < 0
                ? trail
                : trail.withNames(Stream.concat(
                                inUse.map(part).filter(trail.names()::contains).stream(),
                                trail.names().stream().skip(stored))
                        .distinct()
                        .toList());
    }

    private static boolean hasFirstNames(Optional<TableDefinition> now, NameTrail schema, NameTrail table) {
        return now.map(TableDefinition::name)
                .filter(name -> table.names().indexOf(name.name()) == 0
                        && (schema.names().isEmpty() || schema.names().indexOf(name.schema()) == 0))
                .isPresent();
    }

    /** Follows a table within the schema that now stands for its own, then within its own, and then within one that it moved to. */
    private NameTrail advance(NameTrail trail, long schema, long schemaNow) {
        if (schemaNow == NameTrail.UNTRACEABLE) {
            return new NameTrail(NameTrail.UNTRACEABLE, trail.names());
        }
        if (schema != NameTrail.NOBODY && schemaNow != schema) {
            NameTrail there = new NameTrail(NameTrail.NOBODY, trail.names()).advance(tablesIn(schemaNow));
            if (there.holder() != NameTrail.NOBODY) {
                return there;
            }
        }
        long home = schema > NameTrail.NOBODY ? schema : schemaNow;
        NameTrail advanced = trail.advance(tablesIn(home));
        return definitionOf(advanced)
                .filter(moved -> moved.schema() != home)
                .map(moved -> new NameTrail(
                        new NameTrail(moved.oid(), List.of())
                                .advance(tablesIn(moved.schema()))
                                .holder(),
                        trail.names()))
                .orElse(advanced);
    }

    private Optional<TableDefinition> definitionOf(NameTrail table) {
        return table.holder() > NameTrail.NOBODY ? TableDefinition.read(session, table.holder()) : Optional.empty();
    }

    private NameScope tablesIn(long schema) {
        return tablesBySchema.computeIfAbsent(schema, unused -> NameScope.ofTables(session, schema));
    }

    /** Trails that end at a table. Its former names mean nothing in another schema. */
    private NameTrails arrivingAt(
            TableDefinition table, NameTrails advanced, NameTrails noted, Map<Integer, NameTrail> columns) {
        boolean isSameSchema = advanced.schema().holder() == table.schema();
        NameTrails past = isSameSchema ? advanced : NameTrails.NONE;
        NameTrail schema = past.schema()
                .endingAt(table.schema(), requireNonNull(table.name().schema()));
        NameTrail trail = past.table().endingAt(table.oid(), table.name().name());
        return new NameTrails(
                schema.withoutNotes().equals(noted.schema()) ? schema : noted(schema, schemas),
                trail.withoutNotes().equals(noted.table()) ? trail : noted(trail, tablesIn(table.schema())),
                table.columnsStamp(),
                columns);
    }

    private static NameTrail noted(NameTrail trail, NameScope scope) {
        return requireNonNull(noted(Map.of(0, trail), scope).get(0));
    }

    /** Most trails have no past, which one statement shows for them all. */
    private static Map<Integer, NameTrail> noted(Map<Integer, NameTrail> trails, NameScope scope) {
        Map<Long, String> present = new HashMap<>();
        trails.values().stream()
                .filter(trail -> trail.holder() > NameTrail.NOBODY)
                .forEach(trail -> present.put(trail.holder(), trail.lastName()));
        Set<Long> withPast = scope.history().withPast(present);
        Map<Integer, NameTrail> noted = new HashMap<>(trails);
        noted.replaceAll((key, trail) -> trail.names().size() > 1 || withPast.contains(trail.holder())
                ? trail.noting(scope)
                : trail.withoutNotes());
        return noted;
    }

    private Map<Integer, NameTrail> advanceColumns(TypedTable table, NameTrails before, TableDefinition now) {
        NameScope scope = NameScope.ofColumns(session, now);
        long former = before.table().holder();
        Map<Integer, NameTrail> trails = new HashMap<>();
        for (StoredColumn column : StoredColumn.allOf(table)) {
            if (column.isKept() && column.origin().number() > 0) {
                NameTrail trail = before.of(column, table);
                trails.put(
                        column.origin().number(),
                        (former == now.oid() ? trail : carriedOver(trail, former, now)).advance(scope));
            }
        }
        return noted(trails, scope);
    }

    /** A column's trail as it enters another table, with the names that it still got in the former one. */
    private NameTrail carriedOver(NameTrail trail, long former, TableDefinition now) {
        if (former <= NameTrail.NOBODY || now.attribute(trail.names().get(0)).isPresent()) {
            return new NameTrail(NameTrail.NOBODY, trail.names());
        }
        NameTrail last = trail.advance(TableDefinition.read(session, former)
                .map(table -> NameScope.ofColumns(session, table))
                .orElseGet(() -> NameScope.ofDroppedColumns(session, former, now)));
        return new NameTrail(Math.min(last.holder(), NameTrail.NOBODY), last.names());
    }

    /**
     * The trails of a table that is being copied.
     *
     * @param wanted it has no origin before its first snapshot
     * @param columns by attnum, the names that lead to each kept column
     */
    NameTrails forSnapshot(TypedTable wanted, TableDefinition now, Map<Integer, List<String>> columns) {
        Map<Integer, NameTrail> trails = new HashMap<>();
        columns.forEach((number, names) -> trails.put(
                number,
                new NameTrail(number, names)
                        .endingAt(number, now.attribute(number).orElseThrow().name())));
        return arrivingAt(
                now,
                wanted.origin().isEmpty() ? NameTrails.NONE : NameTrails.of(wanted),
                NameTrails.NONE,
                noted(trails, NameScope.ofColumns(session, now)));
    }
}
