package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.Repair;
import dev.lockstep.revisions.internal.ViewDescriptor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Records where each view's repairs begin and end. A view's repair opens at the first version at which its rows cannot
 * be trusted, and the view publishes nothing from there on. It is settled at the first version at which all that the
 * view is built on is right again. A view's repairs therefore cover those of its parents, and it never reads a version
 * that a parent has skipped.
 */
public final class Repairs {
    private Repairs() {}

    /** A table's rows may have changed with no event before a version. It now waits for a snapshot. */
    public static StoreCatalog ofTable(
            StoreCatalog before, int number, long version, String cause, Predicate<UUID> hasFailed) {
        StoredTable table = before.tables().get(number);
        return table.takesChanges()
                ? ofRows(
                        before.with(table.as(StoredTable.Standing.ADRIFT).wantingAgain()),
                        number,
                        version,
                        cause,
                        hasFailed)
                : before;
    }

    /** The same for some of its partitions, whose rows the version removes. The others go on taking changes. */
    public static StoreCatalog ofPartitions(
            StoreCatalog before,
            int number,
            Set<Long> partitions,
            long version,
            String cause,
            Predicate<UUID> hasFailed) {
        StoredTable table = before.tables().get(number).lacking(partitions).wantingAgain();
        return ofRows(before.with(table), number, version, cause, hasFailed);
    }

    /** Some of a table's columns are gone for now. Only the views that are built on them hold, and the table stays followed. */
    public static StoreCatalog ofColumns(
            StoreCatalog before,
            int number,
            Set<String> columns,
            long version,
            String cause,
            Predicate<UUID> hasFailed) {
        StoredTable table = before.tables().get(number);
        if (!table.takesChanges()) {
            return before;
        }
        StoreCatalog catalog = before.with(table.with(table.layout().altering(columns)));
        return openFor(catalog, view -> lacksColumn(catalog, view), version, cause, hasFailed);
    }

    static boolean lacksColumn(StoreCatalog catalog, StoredView view) {
        return catalog.lineage(view)
                .flatMap(ancestor -> ancestor.tables().stream())
                .anyMatch(binding -> !Collections.disjoint(
                        binding.reads(),
                        catalog.tables().get(binding.number()).layout().altered()));
    }

    /** A source cannot go on from its position, so all of its tables wait for a snapshot at another. */
    public static StoreCatalog ofSource(
            StoreCatalog before, String source, long version, String cause, Predicate<UUID> hasFailed) {
        if (!before.canResume(source)) {
            return before;
        }
        StoreCatalog catalog = before.startingOver(source);
        for (StoredTable table : before.tables()) {
            if (table.source().equals(source)) {
                catalog = ofTable(catalog, table.number(), version, cause, hasFailed);
            }
        }
        return catalog;
    }

    /** Opens a repair for each view that is built on a table, unless it has one open already. */
    public static StoreCatalog ofRows(
            StoreCatalog before, int number, long version, String cause, Predicate<UUID> hasFailed) {
        String sentence =
                "the rows of " + before.tables().get(number).name() + " may have changed with no event: " + cause;
        return openFor(before, view -> before.isBuiltOn(view, number), version, sentence, hasFailed);
    }

    private static StoreCatalog openFor(
            StoreCatalog before,
            Predicate<StoredView> isAffected,
            long version,
            String cause,
            Predicate<UUID> hasFailed) {
        StoreCatalog catalog = before;
        for (StoredView view : before.liveViews()) {
            if (view.descriptor().hasBasis()
                    && view.ending().isEmpty()
                    && !hasFailed.test(view.identity())
                    && view.unsettledRepair().isEmpty()
                    && isAffected.test(view)) {
                catalog = open(catalog, view, version, cause, view.generation());
            }
        }
        return catalog;
    }

    /** Opens a repair, which takes in any that the view has yet to publish. No reader may have seen the version. */
    public static StoreCatalog open(
            StoreCatalog catalog, StoredView view, long version, String cause, Generation next) {
        ViewDescriptor descriptor = view.descriptor();
        long first =
                descriptor.repairCovering(version).map(Repair::firstVersion).orElse(version);
        List<Repair> repairs = new ArrayList<>(descriptor.repairs());
        repairs.removeIf(repair -> repair.firstVersion() >= first);
        repairs.add(new Repair(cause, first, ViewDescriptor.UNSETTLED));
        StoredView held = view.with(view.listing().with(descriptor.withRepairs(repairs)));
        // Nothing has been computed in the generation of an unsettled repair, so that one can serve again.
        return view.unsettledRepair().isPresent()
                ? catalog.with(held.with(next.startingAt(first, next.owner())))
                : catalog.withNewOwners().with(held.adding(next.startingAt(first, catalog.nextOwner())));
    }

    /** Settles, at a new version that is no transaction, the repairs of the views whose inputs are right again. */
    public static StoreCatalog settle(StoreCatalog catalog, long version) {
        return catalog.mapViews(view -> view.unsettledRepair()
                .filter(unused -> canSettle(catalog, view))
                .map(open -> {
                    List<Repair> repairs = new ArrayList<>(view.descriptor().repairs());
                    repairs.set(repairs.size() - 1, new Repair(open.cause(), open.firstVersion(), version));
                    return view.with(view.listing().with(view.descriptor().withRepairs(repairs)));
                })
                .orElse(view));
    }

    private static boolean canSettle(StoreCatalog catalog, StoredView view) {
        return catalog.refusalBeneath(view).isEmpty()
                && !lacksColumn(catalog, view)
                && catalog.lineage(view)
                        .allMatch(ancestor -> ancestor.ending().isEmpty()
                                && ancestor.tables().stream()
                                        .allMatch(table -> catalog.tables()
                                                .get(table.number())
                                                .isFollowed()));
    }
}
