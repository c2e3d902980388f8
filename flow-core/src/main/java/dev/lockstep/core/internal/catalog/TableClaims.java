package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.sql.internal.Flow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The tables' side of an {@link Activation}: what their names mean, and which of them need a snapshot. */
final class TableClaims {
    private final SourceAccess source;
    private final boolean storeIsEmpty;
    private final boolean rowsAreCurrent;
    private final List<StoredTable> tables;
    private final Map<RelationName, Optional<Relation>> lookedUp = new HashMap<>();
    private final Map<RelationName, Relation> newlyWanted = new LinkedHashMap<>();

    TableClaims(StoreCatalog catalog, SourceAccess source, boolean storeIsEmpty) {
        this.tables = new ArrayList<>(catalog.tables());
        this.rowsAreCurrent = !catalog.awaitsSource();
        this.source = source;
        this.storeIsEmpty = storeIsEmpty;
    }

    /** Without the source's search path, a name in a rebuilt view means the table that it meant before. */
    Optional<Relation> find(RelationName name, Optional<StoredView> former) {
        Relation meaning = former.isPresent() && !sourceHasCatalog()
                ? former.get().meanings().get(name)
                : null;
        return find(meaning == null ? name : meaning.name());
    }

    /** What a name means: the source's table as it is now, or else the store's. */
    private Optional<Relation> find(RelationName name) {
        if (source.catalog().isPresent()) {
            return lookedUp.computeIfAbsent(name, source.catalog().get()::find);
        }
        List<StoredTable> matches = stored(name).map(List::of).orElseGet(() -> namesakes(name));
        if (matches.size() > 1) {
            throw ErrorCode.SQL_AMBIGUOUS_NAME
                    .error("tables of this name are declared in several schemas")
                    .with(Fact.TABLE, name);
        }
        return matches.stream().findFirst().map(StoredTable::definition);
    }

    private boolean sourceHasCatalog() {
        return source.catalog().isPresent();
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

    /** Captures a table that a flow declares, and gives the name under which the store has it. */
    RelationName declare(Relation declared, boolean mayReplace) {
        if (sourceHasCatalog()) {
            Relation table = find(declared.name())
                    .orElseThrow(() -> ErrorCode.SQL_UNKNOWN_NAME
                            .error("the flow declares a table that the source does not have")
                            .with(Fact.TABLE, declared.name()));
            claim(table, Set.of(), false);
            return table.name();
        }
        Schema known = stored(declared.name())
                .map(table -> table.definition().schema())
                .orElse(declared.schema());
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
        return declared.name();
    }

    /** Whether the tables that a flow has just declared anew still have all that a view reads of them. */
    boolean stillServe(StoredView view) {
        return sourceHasCatalog() || view.tables().stream().allMatch(binding -> stillServes(view, binding));
    }

    private boolean stillServes(StoredView view, Binding.Table binding) {
        StoredTable table = tables.get(binding.number());
        return !newlyWanted.containsKey(table.name())
                || TableLayout.beforeSnapshot(table.definition().schema())
                        .lacks(view.schemaOf(table.name()), binding.reads())
                        .isEmpty();
    }

    /** Binds a view to a table, and asks for a snapshot if the stored rows lack a column that it reads. */
    Binding.Table claim(Relation relation, Set<String> reads, boolean afresh) {
        StoredTable table = stored(relation.name()).orElseGet(() -> add(relation));
        boolean serves = table.wanted()
                .map(relation.schema()::equals)
                .orElseGet(() -> rowsAreCurrent
                        && table.isFollowed()
                        && table.layout().lacks(relation.schema(), reads).isEmpty());
        if (afresh || !serves) {
            want(table, relation, reads);
        }
        return new Binding.Table(table.number(), reads, List.of());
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
        tables.add(new StoredTable(
                tables.size(),
                relation.name(),
                StoredTable.Standing.ADRIFT,
                TableLayout.beforeSnapshot(relation.schema()),
                Optional.empty()));
        return tables.get(tables.size() - 1);
    }

    private void want(StoredTable table, Relation relation, Set<String> reads) {
        if (!source.takesSnapshots() && !storeIsEmpty) {
            throw table.isFollowed()
                    ? ErrorCode.TABLE_CHANGED
                            .error("the table has changed since the store's snapshot of it")
                            .with(Fact.TABLE, table.name())
                            .with(
                                    Fact.COLUMN,
                                    table.layout().lacks(relation.schema(), reads).stream()
                                            .findFirst()
                                            .orElse(null))
                    : ErrorCode.TABLE_NOT_CAPTURED
                            .error("the store does not follow this table")
                            .with(Fact.TABLE, table.name());
        }
        tables.set(table.number(), table.wanting(Optional.of(relation.schema())));
        newlyWanted.put(table.name(), relation);
    }

    void refusePartitions(StoredView view, Flow flow) {
        for (RelationName table : view.bindings().keySet()) {
            if (!sourceHasCatalog() && flow.partitioning().contains(table)) {
                throw ErrorCode.SQL_UNSUPPORTED
                        .error(
                                "events may name a partition or its parent, so this view could miss rows; declare the tables that the events name as plain tables, and read those")
                        .with(Fact.VIEW, view.name())
                        .with(Fact.TABLE, table);
            }
        }
    }

    /** The catalog with these tables, unless the source cannot capture one. */
    StoreCatalog applyTo(StoreCatalog before) {
        if (!newlyWanted.isEmpty()) {
            source.catalog().ifPresent(catalog -> catalog.requireCapturable(List.copyOf(newlyWanted.values())));
        }
        StoreCatalog catalog = before;
        for (StoredTable table : tables) {
            catalog = catalog.with(table);
        }
        return catalog;
    }
}
