package dev.lockstep.core.internal.catalog.activation;

import dev.lockstep.core.internal.catalog.InputBinding;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredLocale;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.core.internal.catalog.UnreadColumns;
import dev.lockstep.core.internal.catalog.ViewInputs;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.internal.catalog.TableUse;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.sql.internal.Flow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The tables' side of an {@link Activation}: what their names mean, and which of them need a snapshot. */
final class TableRequests {
    /** A table, and the source that has it. */
    private record Found(String source, Relation table) {}

    private record Question(RelationName name, boolean isForFallbacks) {}

    private final StoreCatalog before;
    private final SourceAccess sources;
    private final boolean storeIsEmpty;
    private final List<StoredTable> tables;
    private final Map<Question, List<Found>> lookedUp = new HashMap<>();
    private final Set<Integer> newlyWanted = new TreeSet<>();

    /** By table, what the views that start now ask of it. */
    private final Map<Integer, TableUse> uses = new TreeMap<>();

    TableRequests(StoreCatalog catalog, SourceAccess sources, boolean storeIsEmpty) {
        this.before = catalog;
        this.tables = new ArrayList<>(catalog.tables());
        this.sources = sources;
        this.storeIsEmpty = storeIsEmpty;
    }

    /**
     * What a name means to a view that replaces a former one. Without the source's search path it is the table that it was
     * before, and so it is if the source has renamed that table and given its name to no other.
     */
    Optional<Relation> find(RelationName name, Optional<StoredView> former) {
        Optional<RelationName> before = former.map(StoredView::inputs)
                .flatMap(inputs -> Optional.ofNullable(inputs.meanings().get(name))
                        .map(known -> inputs.table(known.name())
                                .map(table -> tables.get(table.number()).name())
                                .orElse(known.name())));
        return sources.catalogs().keySet().stream().noneMatch(sources::hasCatalog)
                ? find(before.orElse(name))
                : find(name).or(() -> before.flatMap(this::find));
    }

    /** What a name means: a source's table as it is now, or the store's where its source has no catalog to ask. */
    private Optional<Relation> find(RelationName name) {
        List<Relation> matches = Stream.concat(
                        inCatalogs(name, false).stream().map(Found::table),
                        stored(name).map(List::of).orElseGet(() -> namesakes(name)).stream()
                                .filter(table -> !sources.hasCatalog(table.source()))
                                .map(StoredTable::definition))
                .toList();
        if (matches.isEmpty()) {
            matches = inCatalogs(name, true).stream().map(Found::table).toList();
        }
        if (matches.size() > 1) {
            throw ErrorCode.SQL_AMBIGUOUS_NAME
                    .error("several schemas or sources have a table of this name")
                    .with(Fact.TABLE, name);
        }
        return matches.stream().findFirst();
    }

    Stream<String> names() {
        return Stream.concat(
                tables.stream()
                        .filter(table -> !table.isReleased())
                        .map(table -> table.name().name()),
                sources.catalogs().values().stream().flatMap(source -> source.names().stream()));
    }

    private List<Found> inCatalogs(RelationName name, boolean areFallbacks) {
        return lookedUp.computeIfAbsent(
                new Question(name, areFallbacks),
                unused -> sources.catalogs().entrySet().stream()
                        .filter(source -> source.getValue().isFallback() == areFallbacks)
                        .flatMap(source ->
                                source.getValue().find(name).map(table -> new Found(source.getKey(), table)).stream())
                        .toList());
    }

    /** A name without a schema matches that name in any schema. */
    List<StoredTable> namesakes(RelationName name) {
        return tables.stream()
                .filter(table -> !table.isReleased()
                        && table.name().name().equals(name.name())
                        && (name.schema() == null || table.name().schema() == null))
                .toList();
    }

    private Optional<StoredTable> stored(RelationName name) {
        return tables.stream()
                .filter(table -> !table.isReleased() && table.name().equals(name))
                .findAny();
    }

    /** The stored table that a name means or once meant, with what its source has yet to report of it. */
    Optional<UnreportedChanges> changesUnder(RelationName name) {
        Optional<StoredTable> known = declaredAs(name);
        return find(name)
                .or(() -> known.flatMap(table -> find(table.name())))
                .flatMap(this::changesOf)
                .or(() -> known.map(table -> new UnreportedChanges(table, table.definition())));
    }

    /** The stored table that a source's table is, with what the source has yet to report of it. */
    private Optional<UnreportedChanges> changesOf(Relation present) {
        return stored(present.name())
                .map(table -> new UnreportedChanges(table, present))
                .or(() -> renamedTo(present));
    }

    /** The one stored table whose name its source no longer has, and which looks like a table that is new to the store. */
    private Optional<UnreportedChanges> renamedTo(Relation present) {
        String source = sourceOf(present.name());
        List<UnreportedChanges> candidates = tables.stream()
                .filter(table -> table.source().equals(source) && sources.hasCatalog(source))
                .filter(table -> table.layout().version() > 0
                        && (table.isFollowed() || table.wanted().isPresent()))
                .map(table -> new UnreportedChanges(table, present))
                .filter(changes -> changes.isLikelyRenamed()
                        && inCatalogs(changes.stored().name(), false).isEmpty())
                .toList();
        return candidates.size() == 1 ? Optional.of(candidates.get(0)) : Optional.empty();
    }

    /** The table that a flow's name stands for, also if the source has renamed it since. */
    private Optional<StoredTable> declaredAs(RelationName name) {
        Predicate<RelationName> isMeant = known ->
                known.equals(name) || (name.schema() == null && known.name().equals(name.name()));
        return tables.stream()
                .filter(table -> !table.isReleased() && isDatabase(table.source()))
                .filter(table -> isMeant.test(table.name())
                        || table.formerNames().table().stream().anyMatch(isMeant))
                .findFirst();
    }

    /** Whether new tables can be known only from the flow. */
    boolean needsDeclarations() {
        return !sources.hasCatalog(sources.declaring()) && (sources.takesSnapshots() || storeIsEmpty);
    }

    /** A table that a flow declares, by the names that the store has for it and for the declared columns. */
    record Declared(RelationName table, Set<String> columns) {}

    /** Captures a table that a flow declares. */
    Declared declare(Relation declared, boolean mayReplace) {
        Optional<StoredTable> stored = stored(declared.name());
        if (stored.isPresent()
                && !sources.declaring().equals(Commit.DEFAULT_SOURCE)
                && !stored.get().source().equals(sources.declaring())) {
            throw ErrorCode.SQL_AMBIGUOUS_NAME
                    .error("the source " + stored.get().source() + " has a table of this name")
                    .with(Fact.TABLE, declared.name());
        }
        String source = stored.map(StoredTable::source).orElse(sources.declaring());
        Optional<StoredTable> ofDatabase = declaredAs(declared.name());
        if (sources.hasCatalog(source)
                || (isDatabase(source)
                        && (ofDatabase.isPresent() || find(declared.name()).isPresent()))) {
            return keepColumns(declared, ofDatabase);
        }
        Schema known = stored.map(table -> table.definition().schema()).orElse(declared.schema());
        if (!mayReplace
                && !storeIsEmpty
                && !TableLayout.beforeSnapshot(declared.schema())
                        .lacks(known, Set.copyOf(known.names()))
                        .isEmpty()) {
            throw ErrorCode.TABLE_CHANGED
                    .error("the store has " + known.describe() + ", and the flow "
                            + declared.schema().describe())
                    .with(Fact.TABLE, declared.name());
        }
        claim(declared, Set.of(), !known.equals(declared.schema()));
        return new Declared(declared.name(), Set.copyOf(declared.schema().names()));
    }

    /**
     * A database defines its table, and a declaration only names the columns to keep. Its names may be from before a migration,
     * or from after one that the source has yet to report.
     */
    private Declared keepColumns(Relation declared, Optional<StoredTable> known) {
        Set<String> columns = new HashSet<>(declared.schema().names());
        Optional<Relation> found = find(declared.name()).or(() -> known.flatMap(table -> find(table.name())));
        if (found.isEmpty()) {
            // The source will report what has become of a table that the store has.
            return known.map(table -> new Declared(table.name(), columns))
                    .orElseThrow(() -> ErrorCode.SQL_UNKNOWN_NAME
                            .error("the flow declares a table that the source does not have")
                            .with(Fact.TABLE, declared.name()));
        }
        Set<String> present = new HashSet<>(columns);
        changesOf(found.get()).ifPresent(changes -> {
            declared.schema()
                    .names()
                    .forEach(column -> changes.stored().presentName(column).ifPresent(present::add));
            changes.likelyNames().forEach((stored, likely) -> {
                if (columns.contains(likely)) {
                    columns.add(stored);
                }
            });
        });
        present.retainAll(found.get().schema().names());
        return new Declared(
                tables.get(capture(found.get(), present, Set.of(), false)).name(), columns);
    }

    /** Whether the tables that a flow has just declared anew still have all that a view reads of them. */
    boolean stillServe(StoredView view) {
        ViewInputs inputs = view.inputs();
        return inputs.bound().stream()
                .allMatch(known -> inputs.table(known.name())
                        .map(binding -> stillServes(inputs.underPresentNames(known), binding))
                        .orElse(true));
    }

    private boolean stillServes(Schema known, InputBinding.Table binding) {
        StoredTable table = tables.get(binding.number());
        return sources.hasCatalog(table.source())
                || !newlyWanted.contains(table.number())
                || TableLayout.beforeSnapshot(table.definition().schema())
                        .lacks(known, binding.reads())
                        .isEmpty();
    }

    RelationName nameOf(int table) {
        return tables.get(table).name();
    }

    /** Gives the number of a table that a view reads, and asks for a snapshot if the stored rows lack a column of those. */
    int claim(Relation relation, Set<String> reads, boolean afresh) {
        return capture(relation, reads, reads, afresh);
    }

    /** Makes the store keep some columns, of which views read some, and gives the table's number. */
    private int capture(Relation relation, Set<String> columns, Set<String> reads, boolean afresh) {
        Optional<UnreportedChanges> changes = changesOf(relation);
        StoredTable table = changes.map(UnreportedChanges::stored).orElseGet(() -> add(relation));
        // The stored rows may have other columns under the names that a new view reads.
        boolean isBehind = !reads.isEmpty()
                && sources.hasCatalog(table.source())
                && changes.filter(UnreportedChanges::exist).isPresent();
        boolean serves = table.wanted()
                .map(wanted -> (wanted.schema().equals(relation.schema()) || (wanted.isRepair() && reads.isEmpty()))
                        && Collections.disjoint(wanted.omitted(), columns)
                        && (!wanted.isRepair()
                                || table.layout()
                                        .lacks(relation.schema(), reads)
                                        .isEmpty()))
                .orElseGet(() -> !before.awaits(table.source())
                        && table.isFollowed()
                        && !isBehind
                        && Collections.disjoint(table.layout().omitted(), columns)
                        && table.layout().lacks(relation.schema(), reads).isEmpty());
        if (afresh || !serves) {
            want(table, relation, columns);
        }
        if (!reads.isEmpty() || newlyWanted.contains(table.number())) {
            uses.merge(table.number(), new TableUse(relation, reads), TableUse::and);
        }
        return table.number();
    }

    /** Asks for a new snapshot of a stored table, as the source has it now. */
    void refresh(int number) {
        RelationName name = tables.get(number).name();
        claim(
                find(name)
                        .orElseThrow(() -> ErrorCode.SQL_UNKNOWN_NAME
                                .error("the source no longer has this table")
                                .with(Fact.TABLE, name)),
                Set.of(),
                true);
    }

    private StoredTable add(Relation relation) {
        tables.add(StoredTable.of(tables.size(), sourceOf(relation.name()), relation));
        return tables.get(tables.size() - 1);
    }

    private void want(StoredTable table, Relation relation, Set<String> columns) {
        Set<String> lacking = new TreeSet<>(columns);
        lacking.retainAll(table.layout().omitted());
        if (!sources.takesSnapshots() && !lacking.isEmpty()) {
            throw ErrorCode.TABLE_NOT_CAPTURED
                    .error("the store does not keep this column, since no view has read it")
                    .with(Fact.TABLE, table.name())
                    .with(Fact.COLUMN, lacking.iterator().next());
        }
        if (!sources.takesSnapshots() && !storeIsEmpty) {
            throw table.isFollowed()
                    ? ErrorCode.TABLE_CHANGED
                            .error("the table has changed since the store's snapshot of it")
                            .with(Fact.TABLE, table.name())
                            .with(
                                    Fact.COLUMN,
                                    table.layout().lacks(relation.schema(), columns).stream()
                                            .findFirst()
                                            .orElse(null))
                    : ErrorCode.TABLE_NOT_CAPTURED
                            .error("the store does not follow this table")
                            .with(Fact.TABLE, table.name());
        }
        Set<String> kept = table.keptColumns();
        kept.addAll(columns);
        Set<String> omitted = isDatabase(table.source()) ? UnreadColumns.besides(relation, kept) : Set.of();
        tables.set(
                table.number(), table.wanting(Optional.of(new StoredTable.Wanted(relation.schema(), omitted, false))));
        newlyWanted.add(table.number());
    }

    /**
     * Whether a source is a live database. If it is not connected now, as for a stopped store, a stored time zone shows
     * that it is one.
     */
    private boolean isDatabase(String source) {
        boolean startsOver = sources.takesSnapshots() && before.awaits(source);
        return sources.hasCatalog(source)
                || (!startsOver
                        && before.locales()
                                .getOrDefault(source, StoredLocale.UNKNOWN)
                                .zone()
                                .isPresent());
    }

    /** The source of a table that has been found. */
    String sourceOf(RelationName name) {
        return stored(name)
                .map(StoredTable::source)
                .or(() -> lookedUp.values().stream()
                        .flatMap(List::stream)
                        .filter(found -> found.table().name().equals(name))
                        .map(Found::source)
                        .findAny())
                .orElse(sources.declaring());
    }

    void refusePartitions(StoredView view, Flow flow) {
        for (InputBinding.Table binding : view.tables()) {
            RelationName table = tables.get(binding.number()).name();
            if (!sources.hasCatalog(tables.get(binding.number()).source())
                    && flow.partitioning().contains(table)) {
                throw ErrorCode.SQL_UNSUPPORTED
                        .error(
                                "events may name a partition or a child table in place of its parent, so this view could miss rows; declare the tables that the events name as plain tables, and read those")
                        .with(Fact.VIEW, view.name())
                        .with(Fact.TABLE, table);
            }
        }
    }

    /** The sources' findings on the new uses of their tables. */
    List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        sources.catalogs().forEach((source, catalog) -> {
            List<TableUse> own = uses.entrySet().stream()
                    .filter(use -> tables.get(use.getKey()).source().equals(source))
                    .map(Map.Entry::getValue)
                    .toList();
            if (!own.isEmpty()) {
                findings.addAll(catalog.examine(own));
            }
        });
        return findings;
    }

    /** The catalog with these tables. */
    StoreCatalog applyTo(StoreCatalog withViews) {
        StoreCatalog catalog = withViews;
        for (StoredTable table : tables) {
            catalog = catalog.with(table);
        }
        return catalog;
    }
}
