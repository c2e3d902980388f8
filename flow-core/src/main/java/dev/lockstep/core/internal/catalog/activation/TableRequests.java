package dev.lockstep.core.internal.catalog.activation;

import dev.lockstep.core.internal.catalog.InputBinding;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.catalog.StoreCatalog;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The tables' side of an {@link Activation}: which of them are captured, and which need a snapshot. */
final class TableRequests {
    private final StoreCatalog before;
    private final SourceAccess sources;
    private final boolean storeIsEmpty;
    private final List<StoredTable> tables;
    private final TableNames names;
    private final Set<Integer> newlyWanted = new TreeSet<>();

    /** By table, what the views that start now ask of it. */
    private final Map<Integer, TableUse> uses = new TreeMap<>();

    TableRequests(StoreCatalog catalog, SourceAccess sources, boolean storeIsEmpty) {
        this.before = catalog;
        this.tables = new ArrayList<>(catalog.tables());
        this.sources = sources;
        this.storeIsEmpty = storeIsEmpty;
        this.names = new TableNames(catalog, sources, tables);
    }

    TableNames names() {
        return names;
    }

    /** Whether new tables can be known only from the flow. */
    boolean needsDeclarations() {
        return !sources.hasCatalog(sources.declaring()) && (sources.takesSnapshots() || storeIsEmpty);
    }

    /** A table that a flow declares, by the names that the store has for it and for the declared columns. */
    record Declared(RelationName table, Set<String> columns) {}

    /** Captures a table that a flow declares. */
    Declared declare(Relation declared, boolean mayReplace) {
        Optional<StoredTable> stored = names.stored(declared.name());
        if (stored.isPresent()
                && !sources.declaring().equals(Commit.DEFAULT_SOURCE)
                && !stored.get().source().equals(sources.declaring())) {
            throw ErrorCode.SQL_AMBIGUOUS_NAME
                    .error("the source " + stored.get().source() + " has a table of this name")
                    .with(Fact.TABLE, declared.name());
        }
        String source = stored.map(StoredTable::source).orElse(sources.declaring());
        Optional<StoredTable> ofDatabase = names.declaredAs(declared.name());
        if (sources.hasCatalog(source)
                || (names.isDatabase(source)
                        && (ofDatabase.isPresent()
                                || names.find(declared.name()).isPresent()))) {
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
        Optional<Relation> found =
                names.find(declared.name()).or(() -> known.flatMap(table -> names.find(table.name())));
        if (found.isEmpty()) {
            // The source will report what has become of a table that the store has.
            return known.map(table -> new Declared(table.name(), columns))
                    .orElseThrow(() -> ErrorCode.SQL_UNKNOWN_NAME
                            .error("the flow declares a table that the source does not have")
                            .with(Fact.TABLE, declared.name()));
        }
        Set<String> present = new HashSet<>(columns);
        names.changesOf(found.get()).ifPresent(changes -> {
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

    /** Gives the number of a table that a view reads, and asks for a snapshot if the stored rows lack a column of those. */
    int claim(Relation relation, Set<String> reads, boolean afresh) {
        return capture(relation, reads, reads, afresh);
    }

    /** Makes the store keep some columns, of which views read some, and gives the table's number. */
    private int capture(Relation relation, Set<String> columns, Set<String> reads, boolean afresh) {
        Optional<UnreportedChanges> changes = names.changesOf(relation);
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
                names.find(name)
                        .orElseThrow(() -> ErrorCode.SQL_UNKNOWN_NAME
                                .error("the source no longer has this table")
                                .with(Fact.TABLE, name)),
                Set.of(),
                true);
    }

    private StoredTable add(Relation relation) {
        tables.add(StoredTable.of(tables.size(), names.sourceOf(relation.name()), relation));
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
        Set<String> omitted = names.isDatabase(table.source()) ? UnreadColumns.besides(relation, kept) : Set.of();
        tables.set(
                table.number(), table.wanting(Optional.of(new StoredTable.Wanted(relation.schema(), omitted, false))));
        newlyWanted.add(table.number());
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
