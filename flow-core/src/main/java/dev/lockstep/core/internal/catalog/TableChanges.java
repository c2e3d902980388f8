package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.Projection;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.Lists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Computes the next catalog when a table gets a snapshot, is altered at the source, or is no longer read. */
public final class TableChanges {
    private TableChanges() {}

    /** Some tables have a snapshot at a version. The views that waited for it get their basis, or their repair. */
    public static StoreCatalog snapshot(
            StoreCatalog before, String source, Map<Integer, TableLayout> layouts, long version) {
        StoreCatalog catalog = before;
        if (before.awaits(source)) {
            // Nothing links the new position to the old, so no history may run across the gap.
            for (StoredTable table : before.tables().stream()
                    .filter(own -> own.source().equals(source))
                    .toList()) {
                catalog = lose(
                        catalog,
                        table.number(),
                        version,
                        ErrorCode.SLOT_LOST.error("the store has started over from its source"));
            }
        }
        for (Map.Entry<Integer, TableLayout> copy : layouts.entrySet()) {
            StoredTable table = catalog.tables().get(copy.getKey());
            TableLayout layout = copy.getValue().committedAt(version);
            if (!table.isReleased()) {
                StoredTable copied = table.as(StoredTable.Standing.FOLLOWED)
                        .with(layout)
                        .wanting(table.wanted().filter(wanted -> !wanted.isMetBy(layout)));
                catalog = endReaders(
                        catalog.with(copied), copied, version, layout.schema().describe());
            }
        }
        return assignBases(Repairs.settle(catalog.awaiting(source, false), version), version);
    }

    /** The source has changed some columns before a version. */
    public static StoreCatalog alter(
            StoreCatalog catalog, int number, Set<String> columns, long version, String definition) {
        StoredTable table = catalog.tables().get(number);
        StoredTable altered = table.with(table.layout().altering(columns));
        return table.isFollowed() ? endReaders(catalog.with(altered), altered, version, definition) : catalog;
    }

    /** Stores a source's new origin text for a table. */
    public static StoreCatalog note(StoreCatalog catalog, int number, String origin) {
        StoredTable table = catalog.tables().get(number);
        return table.isFollowed() ? catalog.with(table.with(table.layout().from(origin))) : catalog;
    }

    /** Ends the views for which a column that they read is no longer in its slot. */
    private static StoreCatalog endReaders(StoreCatalog catalog, StoredTable table, long version, String definition) {
        return catalog.mapViews(view -> view.bindingTo(table.number())
                .filter(unused -> view.descriptor().hasBasis())
                .flatMap(binding -> changedColumn(view, binding, table).or(() -> movedKeyColumn(view, table)))
                .map(column -> view.endingAt(version, schemaChanged(view, table, column, definition)))
                .orElse(view));
    }

    private static Optional<String> changedColumn(StoredView view, InputBinding.Table binding, StoredTable table) {
        Schema known = view.schemaOf(table.name());
        List<Integer> slots = table.layout().slotsFor(known);
        return binding.reads().stream()
                .filter(column -> {
                    int index = known.names().indexOf(column);
                    return slots.get(index) == Projection.NO_ORIGIN
                            || !slots.get(index).equals(binding.slots().get(index));
                })
                .findFirst();
    }

    /** A user's operator gives a key's values in the order that the view knows, so it also depends on that order. */
    private static Optional<String> movedKeyColumn(StoredView view, StoredTable table) {
        List<String> known = keyNames(view.schemaOf(table.name()));
        return known.stream()
                .findFirst()
                .filter(unused -> view.looksUpRows()
                        && !known.equals(keyNames(table.layout().schema())));
    }

    private static List<String> keyNames(Schema schema) {
        return Lists.pick(schema.names(), schema.key().orElse(List.of()));
    }

    private static LockstepException schemaChanged(
            StoredView view, StoredTable table, String column, String definition) {
        return ErrorCode.SCHEMA_CHANGED
                .error("a column that the view reads has changed: the table was "
                        + view.schemaOf(table.name()).describe() + ", and is now " + definition)
                .with(Fact.TABLE, table.name())
                .with(Fact.COLUMN, column);
    }

    /** A table cannot be followed from a version on. */
    public static StoreCatalog lose(StoreCatalog catalog, int number, long version, LockstepException cause) {
        StoredTable table = catalog.tables().get(number);
        if (!table.isFollowed()) {
            return catalog;
        }
        return catalog.with(table.as(StoredTable.Standing.ADRIFT))
                .mapViews(view ->
                        view.descriptor().hasBasis() && view.bindingTo(number).isPresent()
                                ? view.endingAt(version, about(table, cause))
                                : view);
    }

    /** A table cannot get the snapshot that it waits for. */
    public static StoreCatalog refuse(StoreCatalog catalog, int number, LockstepException cause) {
        StoredTable table = catalog.tables().get(number);
        if (table.wanted().isEmpty()) {
            return catalog;
        }
        return catalog.with(table.wanting(Optional.empty())).mapViews(view -> {
            if (!view.descriptor().hasBasis()) {
                return catalog.isBuiltOn(view, number)
                        ? view.endingAt(ScheduledFailure.AT_ONCE, about(table, cause))
                        : view;
            }
            return view.unsettledRepair()
                    .filter(unused ->
                            !table.isFollowed() && view.bindingTo(number).isPresent())
                    .map(repair -> view.endingAt(repair.firstVersion(), about(table, cause)))
                    .orElse(view);
        });
    }

    private static LockstepException about(StoredTable table, LockstepException cause) {
        return cause.copy().with(Fact.TABLE, table.name());
    }

    /** Lets go of the tables that no view reads and no flow declares. */
    public static StoreCatalog release(StoreCatalog before, Set<RelationName> declared) {
        StoreCatalog catalog = before;
        for (StoredTable table : before.tables()) {
            if (!table.isReleased()
                    && !declared.contains(table.name())
                    && before.views().stream()
                            .allMatch(view -> view.bindingTo(table.number()).isEmpty())) {
                catalog = catalog.with(table.as(StoredTable.Standing.RELEASED).wanting(Optional.empty()));
            }
        }
        return catalog;
    }

    /** Gives a version as their basis to the new views that wait for no snapshot. */
    public static StoreCatalog assignBases(StoreCatalog catalog, long version) {
        Set<UUID> based = new HashSet<>();
        List<StoredView> views = new ArrayList<>();
        for (StoredView view : catalog.views()) {
            boolean isReady = version > 0
                    && !view.descriptor().hasBasis()
                    && view.isLive()
                    && view.ending().isEmpty()
                    && based.containsAll(view.parents())
                    && catalog.lineage(view)
                            .allMatch(ancestor -> ancestor.unsettledRepair().isEmpty())
                    && catalog.tables().stream()
                            .noneMatch(table -> (table.wanted().isPresent() || catalog.awaits(table.source()))
                                    && catalog.isBuiltOn(view, table.number()));
            StoredView next = isReady ? bind(view.with(view.listing().withBasis(version)), catalog) : view;
            if (next.descriptor().hasBasis()) {
                based.add(next.identity());
            }
            views.add(next);
        }
        return catalog.withViews(views);
    }

    /** A table may have changed, or been lost, while the view waited for another. */
    private static StoredView bind(StoredView unbound, StoreCatalog catalog) {
        StoredView view = unbound;
        Map<RelationName, InputBinding> bindings = new LinkedHashMap<>(view.bindings());
        for (InputBinding.Table binding : view.tables()) {
            StoredTable table = catalog.tables().get(binding.number());
            Schema known = view.schemaOf(table.name());
            bindings.put(
                    table.name(),
                    new InputBinding.Table(
                            binding.number(), binding.reads(), table.layout().slotsFor(known)));
            Optional<String> lacking = table.layout().lacks(known, binding.reads()).stream()
                    .findFirst()
                    .or(() -> movedKeyColumn(unbound, table));
            if (!table.isFollowed()) {
                view = view.endingAt(
                        ScheduledFailure.AT_ONCE,
                        about(table, ErrorCode.SCHEMA_CHANGED.error("the table is no longer followed")));
            } else if (lacking.isPresent()) {
                view = view.endingAt(
                        ScheduledFailure.AT_ONCE,
                        schemaChanged(
                                view,
                                table,
                                lacking.get(),
                                table.layout().schema().describe()));
            }
        }
        return view.with(bindings);
    }
}
