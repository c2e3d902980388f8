package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition.Attribute;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition.Label;
import dev.lockstep.postgres.source.internal.server.PostgresLocale;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.spi.internal.source.Redefinition;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A stored table beside the definition that the catalog has for it now. It works out which present column continues which
 * stored one, and gives the store the new definition, in place or with a snapshot.
 */
public final class DefinitionChange {
    private final TypedTable table;
    private final TableDefinition now;
    private final boolean isSameTable;
    private final List<StoredColumn> columns;

    /** By the number of a present column, the stored one that it continues. */
    private final Map<Integer, StoredColumn> predecessors = new HashMap<>();

    /** By stored column, where its names lead now. */
    private final Map<StoredColumn, Destination> destinations = new LinkedHashMap<>();

    /** @param names those that lead to the column. Any others that the trail had belong to a column which it has left. */
    private record Destination(List<String> names, Optional<Attribute> column) {}

    /** @param table it has no origin before its first snapshot */
    public DefinitionChange(TypedTable table, TableDefinition now) {
        this.table = table;
        this.now = now;
        isSameTable = !table.origin().isEmpty() && TableOrigin.of(table).table() == now.oid();
        columns = StoredColumn.allOf(table);
        pair(this::presentFormOf);
        pair(column -> now.attribute(column.name()));
        if (!table.origin().isEmpty()) {
            NameTrails trails = NameTrails.of(table);
            boolean isTraced = trails.table().holder() == now.oid();
            kept().forEach(column -> destinations.put(column, destinationOf(trails.of(column, table), isTraced)));
        }
    }

    /** @param isTraced whether the trail's holder is a column of the present table */
    private Destination destinationOf(NameTrail trail, boolean isTraced) {
        List<String> names = trail.names();
        return names.stream()
                .filter(name -> now.attribute(name).isPresent())
                .findFirst()
                .map(name -> new Destination(names.subList(0, names.indexOf(name) + 1), now.attribute(name)))
                .orElseGet(() -> new Destination(
                        names, now.attribute((int) trail.holder()).filter(unused -> isTraced)));
    }

    /** See {@link Redefinition#heirs}. */
    private Map<String, Optional<String>> heirs() {
        Map<String, Optional<String>> heirs = new TreeMap<>();
        destinations.forEach((column, destination) -> {
            if (!destination.column.equals(presentFormOf(column))) {
                destination.names.stream()
                        .filter(name -> now.attribute(name).isEmpty())
                        .forEach(name -> heirs.put(name, destination.column.map(Attribute::name)));
            }
        });
        return heirs;
    }

    /** A name that has passed from a kept column to another, which may have given it up too. */
    public Optional<String> passedName() {
        return destinations.entrySet().stream()
                .filter(column -> !column.getValue().column.equals(presentFormOf(column.getKey())))
                .map(column -> column.getValue().names.get(0))
                .findFirst();
    }

    private void pair(Function<StoredColumn, Optional<Attribute>> successor) {
        Set<StoredColumn> paired = Set.copyOf(predecessors.values());
        for (StoredColumn column : columns) {
            if (!paired.contains(column)) {
                successor.apply(column).ifPresent(attribute -> predecessors.putIfAbsent(attribute.number(), column));
            }
        }
    }

    /** The same column as it is now, whatever its name. */
    public Optional<Attribute> presentFormOf(StoredColumn column) {
        return isSameTable ? now.attribute(column.origin().number()) : Optional.empty();
    }

    /** The columns whose values the store wants. */
    public Stream<StoredColumn> kept() {
        return columns.stream().filter(StoredColumn::isKept);
    }

    /** The kept columns that were dropped, and whose names no other column has taken. */
    public Stream<StoredColumn> gone() {
        return kept().filter(column -> destinations.containsKey(column)
                ? destinations.get(column).column.isEmpty()
                : takenName(column).isEmpty());
    }

    /** A present or former name of a column that another has taken since the store was given its definition. */
    public Optional<String> takenName(StoredColumn column) {
        List<String> stored = table.relation().schema().names();
        return Stream.concat(
                        column.names().filter(name -> name.equals(column.name()) || !stored.contains(name)),
                        Stream.ofNullable(destinations.get(column)).flatMap(destination -> destination.names.stream()))
                .filter(name -> now.attribute(name)
                        .filter(holder -> !presentFormOf(column).equals(Optional.of(holder)))
                        .isPresent())
                .findFirst();
    }

    /** For people, the first difference in the table's name or in a column that the store keeps. */
    public Optional<String> difference() {
        return differenceAmong(kept());
    }

    /** Whether nothing has changed but that columns are {@link #gone}. */
    public boolean differsOnlyInGone() {
        List<StoredColumn> gone = gone().toList();
        return differenceAmong(kept().filter(column -> !gone.contains(column))).isEmpty();
    }

    private Optional<String> differenceAmong(Stream<StoredColumn> compared) {
        RelationName name = table.name();
        return name.name().equals(now.name().name())
                        && (name.schema() == null
                                || name.schema().equals(now.name().schema()))
                ? compared.flatMap(column -> differenceIn(column).stream()).findFirst()
                : Optional.of("the table " + name + " was renamed to " + now.name());
    }

    private Optional<String> differenceIn(StoredColumn stored) {
        Column before = stored.column();
        Optional<Column> after =
                presentFormOf(stored).or(() -> now.attribute(before.name())).map(Attribute::column);
        String difference;
        if (after.isEmpty()) {
            difference = "was dropped";
        } else if (!after.get().name().equals(before.name())) {
            difference = "was renamed to " + after.get().name();
        } else if (!after.get().type().name().equals(before.type().name())) {
            difference = "was " + before.type().name() + ", and is now "
                    + after.get().type().name();
        } else if (!after.get().type().equals(before.type())) {
            difference = "has other labels";
        } else if (after.get().nullable() && !before.nullable()) {
            difference = "may now hold nulls";
        } else {
            return Optional.empty();
        }
        return Optional.of("the column " + before.name() + " of " + table.name() + " " + difference);
    }

    /** The table under its present definition, for stored values that still stand. It is yet to be given its origin. */
    public TypedTable redefinedInPlace(PostgresSession session, String cause) {
        return redefined(session, lenientRelation(), cause);
    }

    /**
     * The table's origin with its present stamps, for stored values that still stand.
     *
     * @param isRedefined whether it is for the present columns, and not the stored ones
     * @param rewritten see {@link TableOrigin#updatedTo}
     * @param trigger see {@link DdlTrigger#stamp}
     */
    public TableOrigin originInPlace(boolean isRedefined, Publication publication, Set<Long> rewritten, long trigger) {
        List<ColumnOrigin> origins = isRedefined
                ? now.attributes().stream().map(this::originInPlace).toList()
                : columns.stream()
                        .map(column -> presentFormOf(column)
                                .filter(unused -> column.isKept())
                                .map(this::originInPlace)
                                .orElse(column.origin()))
                        .toList();
        return TableOrigin.of(table).updatedTo(TableOrigin.capture(now, origins, publication, trigger), rewritten);
    }

    private ColumnOrigin originInPlace(Attribute attribute) {
        StoredColumn before = predecessors.get(attribute.number());
        return before == null ? originOf(attribute) : originOf(attribute).succeeding(before.origin(), attribute);
    }

    /** The stream is behind the catalog, so a column stays nullable and a table stays keyless even if it no longer is. */
    private Relation lenientRelation() {
        List<Column> present = now.attributes().stream()
                .map(attribute -> {
                    StoredColumn before = predecessors.get(attribute.number());
                    return before != null && before.isKept() && before.column().nullable()
                            ? new Column(attribute.name(), attribute.column().type(), true)
                            : attribute.column();
                })
                .toList();
        Optional<List<Integer>> key = table.relation()
                .schema()
                .key()
                .flatMap(unused -> now.relation().schema().key());
        return new Relation(now.name(), new Schema(present, key));
    }

    /** The table under its present definition, with the origin of a snapshot that the session sees. */
    public TypedTable forSnapshot(PostgresSession session, Publication publication) {
        boolean isAsStored = table.relation().equals(now.relation())
                && table.altered().isEmpty()
                && heirs().isEmpty()
                && (table.origin().isEmpty() || kept().allMatch(this::keepsPlaceAndCollation));
        TypedTable present = isAsStored
                ? table
                : redefined(
                        session,
                        now.relation(),
                        difference().orElse("the definition of " + table.name() + " has changed"));
        List<ColumnOrigin> origins =
                now.attributes().stream().map(this::originOf).toList();
        return present.withOrigin(TableOrigin.capture(now, origins, publication, DdlTrigger.stamp(session))
                .with(new FormerChildren(new DeadCatalogRows(session).formerChildrenOf(now.oid()), 0))
                .with(new NameTracer(session).forSnapshot(table, now, namesLeadingToKept(present)))
                .text());
    }

    private Map<Integer, List<String>> namesLeadingToKept(TypedTable present) {
        Map<Integer, List<String>> names = new HashMap<>();
        for (Attribute attribute : now.attributes()) {
            if (attribute.number() > 0 && !present.omitted().contains(attribute.name())) {
                names.put(
                        attribute.number(),
                        destinations.values().stream()
                                .filter(destination -> destination.column.equals(Optional.of(attribute)))
                                .flatMap(destination -> destination.names.stream())
                                .filter(name -> !name.equals(attribute.name()))
                                .distinct()
                                .toList());
            }
        }
        return names;
    }

    private boolean keepsPlaceAndCollation(StoredColumn column) {
        return presentFormOf(column)
                .filter(attribute -> attribute.name().equals(column.name())
                        && attribute.collation() == column.origin().collation())
                .isPresent();
    }

    private TypedTable redefined(PostgresSession session, Relation present, String cause) {
        Map<String, String> formerNames = new HashMap<>();
        Map<String, Map<String, String>> renamedLabels = new HashMap<>();
        for (Attribute attribute : now.attributes()) {
            StoredColumn before = predecessors.get(attribute.number());
            if (before != null) {
                formerNames.put(attribute.name(), before.name());
                Optional.of(renamedLabels(before, attribute))
                        .filter(renamed -> !renamed.isEmpty())
                        .ifPresent(renamed -> renamedLabels.put(attribute.name(), renamed));
            }
        }
        TypedTable next = table.redefined(
                present,
                new Redefinition(formerNames, renamedLabels, cause)
                        .withHeirs(heirs())
                        .withCollations(new PostgresLocale(session.address()).collations(now.name())));
        // A view reads whichever column has the name in its SQL, so one that has taken such a name is kept too.
        Set<String> omitted = new HashSet<>(next.omitted());
        kept().flatMap(StoredColumn::names).forEach(omitted::remove);
        destinations
                .values()
                .forEach(destination -> destination.column.map(Attribute::name).ifPresent(omitted::remove));
        return next.withOmitted(omitted);
    }

    /** By its stored text, the present text of each label that was renamed. */
    private static Map<String, String> renamedLabels(StoredColumn column, Attribute attribute) {
        List<String> before = column.column().type().scalar().labels();
        List<Label> after = attribute.labelsUpTo(column.origin().newestLabel());
        Map<String, String> renamed = new HashMap<>();
        if (attribute.type() == column.origin().type() && before.size() == after.size()) {
            for (int i = 0; i < before.size(); i++) {
                if (!before.get(i).equals(after.get(i).text())) {
                    renamed.put(before.get(i), after.get(i).text());
                }
            }
        }
        return renamed;
    }

    private ColumnOrigin originOf(Attribute attribute) {
        List<String> formerNames = Stream.ofNullable(predecessors.get(attribute.number()))
                .flatMap(StoredColumn::names)
                .filter(name -> !name.equals(attribute.name()))
                .distinct()
                .toList();
        return ColumnOrigin.of(attribute, now, formerNames);
    }
}
