package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.Repair;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/** Computes the next catalog when a table gets a snapshot, is altered at the source, or is no longer read. */
public final class TableChanges {
    private TableChanges() {}

    /** A table's next layout, and how it came about. */
    public record Layout(LayoutChange change, TableLayout layout) {}

    /** Some tables have a snapshot at a version. The views that waited for it get their basis, or their repair. */
    public static StoreCatalog snapshot(
            StoreCatalog before, String source, List<Layout> copies, long version, Predicate<UUID> hasFailed) {
        StoreCatalog catalog = before.awaits(source) ? endHistories(before, source, version) : before;
        List<TableRedefinition> changes = new ArrayList<>();
        for (Layout copy : copies) {
            TypedTable next = copy.change().next();
            StoredTable table = catalog.tables().get(next.number());
            if (!table.isReleased()) {
                TableLayout layout = copy.layout().committedAt(version);
                boolean isWhole = next.stalePartitions().isEmpty();
                StoredTable copied = table.as(StoredTable.Standing.FOLLOWED)
                        .with(layout)
                        .wanting(table.wanted()
                                // The copy shows the present columns, so such a request would otherwise never be met.
                                .map(wanted -> before.asksAheadOfLog(table)
                                        ? wanted.following(
                                                table.layout().schema(),
                                                next,
                                                copy.change().redefinition())
                                        : following(wanted, table, next))
                                .filter(wanted -> !(wanted.isMetBy(layout) && (isWhole || wanted.isRepair()))));
                changes.add(copy.change().between(table, copied));
            }
        }
        catalog = replace(catalog, changes, version, hasFailed);
        return assignBases(Repairs.settle(catalog.awaiting(source, false), version), version);
    }

    /** A rebuild has given the store what may be another database, so no history may run across the gap. */
    private static StoreCatalog endHistories(StoreCatalog before, String source, long version) {
        StoreCatalog catalog = before;
        for (StoredTable table : before.tables()) {
            if (table.source().equals(source) && !table.isReleased()) {
                LockstepException cause = ErrorCode.SLOT_LOST.error("the store has started over from its source");
                catalog = abandon(catalog, table, version, cause);
            }
        }
        return catalog;
    }

    /** Some tables have new definitions with no snapshot. Any repair that this opens is left to be settled. */
    public static StoreCatalog redefine(
            StoreCatalog catalog, List<Layout> layouts, long version, Predicate<UUID> hasFailed) {
        List<TableRedefinition> changes = new ArrayList<>();
        for (Layout layout : layouts) {
            TypedTable next = layout.change().next();
            StoredTable table = catalog.tables().get(next.number());
            // A request for other columns came from a view that knew a later definition.
            Optional<StoredTable.Wanted> wanted = table.wanted()
                    .map(copy -> copy.schema().equals(table.layout().schema()) ? following(copy, table, next) : copy);
            changes.add(
                    layout.change().between(table, table.with(layout.layout()).wanting(wanted)));
        }
        return replace(catalog, changes, version, hasFailed);
    }

    private static StoredTable.Wanted following(StoredTable.Wanted wanted, StoredTable table, TypedTable next) {
        return next.redefinition()
                .map(how -> wanted.following(table.layout().schema(), next, how))
                .orElse(wanted);
    }

    /** Puts tables in the place of their former selves, and has their views follow. */
    private static StoreCatalog replace(
            StoreCatalog before, List<TableRedefinition> changes, long version, Predicate<UUID> hasFailed) {
        StoreCatalog catalog = before;
        for (TableRedefinition change : changes) {
            catalog = catalog.with(change.after());
        }
        catalog = Replanning.after(catalog, changes, version, hasFailed);
        for (TableRedefinition change : changes) {
            catalog = wantColumnsRead(catalog, change, version, hasFailed);
        }
        return catalog;
    }

    /** A view may now read a column that is not stored, as one that has taken the name of a dropped one. */
    private static StoreCatalog wantColumnsRead(
            StoreCatalog before, TableRedefinition change, long version, Predicate<UUID> hasFailed) {
        StoredTable table = change.after();
        Predicate<StoredView> goesOn = view -> view.ending().isEmpty() && !hasFailed.test(view.identity());
        Set<String> lacking = new HashSet<>(before.columnsRead(table, goesOn));
        lacking.retainAll(table.layout().omitted());
        if (lacking.isEmpty()) {
            return before;
        }
        StoreCatalog catalog =
                before.with(table.wanting(table.wantingAgain().wanted().map(wanted -> wanted.keeping(lacking))));
        Set<String> inUse =
                before.columnsRead(table, goesOn.and(view -> view.descriptor().hasBasis()));
        return Collections.disjoint(lacking, inUse) && table.isFollowed()
                ? catalog
                : Repairs.ofTable(catalog, table.number(), version, change.cause(), hasFailed);
    }

    /** The source has changed some columns before a version. */
    public static StoreCatalog alter(
            StoreCatalog catalog, int number, Set<String> columns, long version, String definition) {
        StoredTable table = catalog.tables().get(number);
        StoredTable altered = table.with(table.layout().altering(columns));
        return table.takesChanges()
                ? Replanning.endReaders(catalog.with(altered), altered, columns, version, definition)
                : catalog;
    }

    /** Stores a source's new origin text for a table. */
    public static StoreCatalog note(StoreCatalog catalog, int number, String origin) {
        StoredTable table = catalog.tables().get(number);
        boolean keepsOrigin = table.takesChanges()
                || (table.wanted().isPresent() && table.layout().version() > 0);
        return keepsOrigin ? catalog.with(table.with(table.layout().from(origin))) : catalog;
    }

    /** A table cannot be followed from a version on. */
    public static StoreCatalog lose(StoreCatalog catalog, int number, long version, LockstepException cause) {
        StoredTable table = catalog.tables().get(number);
        return table.takesChanges() ? abandon(catalog, table, version, cause) : catalog;
    }

    /** A view that holds for a repair ends where that began. */
    private static StoreCatalog abandon(
            StoreCatalog catalog, StoredTable table, long version, LockstepException cause) {
        StoredTable adrift =
                table.as(StoredTable.Standing.ADRIFT).wanting(table.wanted().filter(wanted -> !wanted.isRepair()));
        return catalog.with(adrift)
                .mapViews(view -> view.descriptor().hasBasis()
                                && view.bindingTo(table.number()).isPresent()
                        ? view.endingAt(
                                view.unsettledRepair().map(Repair::firstVersion).orElse(version), about(table, cause))
                        : view);
    }

    /** A table cannot get the snapshot that it waits for. */
    public static StoreCatalog refuse(StoreCatalog catalog, int number, LockstepException cause) {
        StoredTable table = catalog.tables().get(number);
        if (table.wanted().isEmpty()) {
            return catalog;
        }
        StoredTable refused = table.isFollowed() ? table : table.as(StoredTable.Standing.ADRIFT);
        return catalog.with(refused.wanting(Optional.empty())).mapViews(view -> {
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
                    && declared.stream().noneMatch(table::wasCalled)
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
            StoredView next = isReady ? Replanning.bind(view.with(view.listing().withBasis(version)), catalog) : view;
            if (next.descriptor().hasBasis()) {
                based.add(next.identity());
            }
            views.add(next);
        }
        return catalog.withViews(views);
    }
}
