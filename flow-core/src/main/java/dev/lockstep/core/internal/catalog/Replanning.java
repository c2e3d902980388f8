package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.Repair;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.revisions.internal.ViewDescriptor;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Plans views again when their tables get new definitions, parents first. Each view keeps its identity, and one of four things
 * becomes of it:
 *
 * <ul>
 *   <li>It goes on, if its plan does the same with the same cells.
 *   <li>It goes on through a repair that only declares new columns, if those are all that differs.
 *   <li>It gets a repair that computes it anew, in a new generation.
 *   <li>It ends, if its SQL no longer has a meaning.
 * </ul>
 */
public final class Replanning {
    private final List<TableRedefinition> changes;
    private final long version;
    private StoreCatalog catalog;

    private Replanning(StoreCatalog catalog, List<TableRedefinition> changes, long version) {
        this.catalog = catalog;
        this.changes = changes;
        this.version = version;
    }

    /**
     * @param catalog already holds the tables as they are after the changes
     * @param version the first that has the new definitions. No reader may have seen it.
     */
    public static StoreCatalog after(
            StoreCatalog catalog, List<TableRedefinition> changes, long version, Predicate<UUID> hasFailed) {
        Replanning replanning = new Replanning(catalog, changes, version);
        changes.forEach(replanning::followNames);
        for (StoredView view : replanning.catalog.liveViews()) {
            if (view.ending().isEmpty() && !hasFailed.test(view.identity())) {
                replanning.causeFor(view).ifPresent(cause -> replanning.replan(view, cause));
            }
        }
        return replanning.catalog;
    }

    /** Whether a view has a repair at a version, which must then be logged together with the catalog. */
    public static boolean needsVersion(StoreCatalog catalog, long version) {
        return catalog.liveViews().stream()
                .flatMap(view -> view.descriptor().repairs().stream())
                .anyMatch(repair -> repair.lastVersion() == version);
    }

    /** Even a failed view follows renames, because a rebuild needs them to read its SQL. */
    private void followNames(TableRedefinition change) {
        storeCollations(change);
        catalog =
                catalog.mapViews(view -> catalog.isBuiltOn(view, change.after().number())
                        ? view.with(view.generation().reading(view.inputs().following(change)))
                        : view);
    }

    private void storeCollations(TableRedefinition change) {
        StoredTable table = change.after();
        StoredLocale locale = catalog.locales().get(table.source());
        if (locale == null) {
            return;
        }
        Map<String, Collation> before = locale.collations(change.before().name());
        Map<String, Collation> carried = new TreeMap<>(before);
        change.successors().forEach((old, present) -> carried.compute(present, (name, unused) -> before.get(old)));
        carried.keySet().retainAll(table.definition().schema().names());
        Map<String, StoredLocale> locales = new TreeMap<>(catalog.locales());
        locales.put(
                table.source(),
                locale.withColumns(table.name(), change.collations().orElse(carried)));
        catalog = catalog.withLocales(locales);
    }

    /**
     * Why a view is planned again now. One that waits for a snapshot or a column is not, since its SQL may have a meaning only when all its
     * tables have their new definitions.
     */
    private Optional<String> causeFor(StoredView view) {
        boolean waits = awaitsColumn(view)
                || catalog.tables().stream()
                        .anyMatch(table -> table.wanted().isPresent()
                                && !(table.isFollowed() && view.descriptor().hasBasis())
                                && catalog.isBuiltOn(view, table.number()));
        return changes.stream()
                .filter(change ->
                        !waits && catalog.isBuiltOn(view, change.after().number()))
                .max(Comparator.comparing(change -> !change.before()
                        .layout()
                        .schema()
                        .equals(change.after().layout().schema())))
                .map(change -> "the table " + change.after().name() + " has changed: " + change.cause());
    }

    /** A column that these very changes have altered is not awaited, and ends its readers. */
    private boolean awaitsColumn(StoredView view) {
        return view.unsettledRepair().isPresent()
                && Repairs.lacksColumn(catalog, view)
                && changes.stream()
                        .allMatch(change -> change.before()
                                .layout()
                                .altered()
                                .containsAll(change.after().layout().altered()));
    }

    private void replan(StoredView view, String cause) {
        boolean isHeld = view.descriptor().hasBasis()
                && catalog.lineage(view).anyMatch(each -> each.unsettledRepair().isPresent());
        if (!ViewRedefinition.isNeeded(catalog, view)) {
            if (isHeld) {
                repair(view, cause, view.generation(), view.descriptor().schema());
            }
            return;
        }
        ViewRedefinition planned;
        try {
            planned = new ViewRedefinition(catalog, view);
        } catch (LockstepException e) {
            if (e.code() == ErrorCode.COLLATION_UNAVAILABLE && view.descriptor().hasBasis()) {
                // A machine that has the collation can compute the repair.
                Generation refused = view.generation().refused(e);
                repair(view, cause, refused, view.descriptor().schema());
            } else {
                catalog = catalog.with(view.endingAt(firstVersionLost(view), explained(view, e)));
            }
            return;
        }
        if (!view.descriptor().hasBasis()) {
            catalog = catalog.with(view.with(planned.next()).showingFrom(version, planned.schema()));
            return;
        }
        Optional<Generation> amended = isHeld ? Optional.empty() : planned.amended();
        if (amended.isEmpty()) {
            repair(view, cause, planned.next(), planned.schema());
        } else if (planned.schema().equals(view.descriptor().schema())) {
            catalog = catalog.with(view.with(amended.get()));
        } else {
            ViewDescriptor descriptor = view.descriptor();
            List<Repair> repairs = Lists.plus(descriptor.repairs(), new Repair(cause, version, version));
            catalog = catalog.with(view.with(amended.get())
                    .with(view.listing().with(descriptor.withRepairs(repairs)))
                    .showingFrom(version, planned.schema()));
        }
    }

    /** A column whose name has no heir was not dropped, as the planner believes. */
    private LockstepException explained(StoredView view, LockstepException failure) {
        String column = failure.facts().getOrDefault(Fact.COLUMN, "");
        return changes.stream()
                .filter(change -> catalog.isBuiltOn(view, change.after().number())
                        && Optional.empty().equals(change.heirs().get(column)))
                .findFirst()
                .map(change -> ErrorCode.SCHEMA_CHANGED
                        .error("other columns of " + change.after().name() + " have had the names of " + column
                                + ", and none can be shown to continue it")
                        .with(Fact.TABLE, change.after().name())
                        .with(Fact.COLUMN, column))
                .orElse(failure);
    }

    private void repair(StoredView view, String cause, Generation next, Schema schema) {
        String firstCause = view.unsettledRepair().map(Repair::cause).orElse(cause);
        catalog = open(catalog, view, version, firstCause, next, schema);
    }

    /** {@linkplain Repairs#open Opens a repair} whose revision has certain columns. */
    public static StoreCatalog open(
            StoreCatalog before, StoredView view, long version, String cause, Generation next, Schema schema) {
        StoreCatalog catalog = Repairs.open(before, view, version, cause, next);
        StoredView held = catalog.find(view.identity()).orElseThrow();
        return catalog.with(held.showingFrom(held.generation().firstVersion(), schema));
    }

    private long firstVersionLost(StoredView view) {
        return view.descriptor().hasBasis()
                ? view.unsettledRepair().map(Repair::firstVersion).orElse(version)
                : ScheduledFailure.AT_ONCE;
    }

    /**
     * Ends the views that read some columns of a table, which a source without a catalog has changed before a version.
     *
     * @param definition what the source says of the table now
     */
    public static StoreCatalog endReaders(
            StoreCatalog catalog, StoredTable table, Set<String> columns, long version, String definition) {
        return catalog.mapViews(view -> view.bindingTo(table.number())
                .filter(unused -> view.descriptor().hasBasis())
                .flatMap(binding ->
                        binding.reads().stream().filter(columns::contains).findFirst())
                .map(column -> view.endingAt(
                        version,
                        ErrorCode.SCHEMA_CHANGED
                                .error("the source has changed or dropped the column " + column + " of " + table.name()
                                        + ", which is now " + definition)
                                .with(Fact.TABLE, table.name())
                                .with(Fact.COLUMN, column)))
                .orElse(view));
    }

    /** Finds the columns of a view that has just got its basis. A table may have changed, or been lost, while it waited. */
    public static StoredView bind(StoredView view, StoreCatalog catalog) {
        ViewInputs inputs = view.inputs().placedIn(catalog);
        StoredView bound = view.with(view.generation().reading(inputs));
        for (Relation relation : inputs.bound()) {
            Optional<LockstepException> obstacle = inputs.table(relation.name())
                    .flatMap(binding ->
                            obstacle(inputs, relation, binding, catalog.tables().get(binding.number())));
            if (obstacle.isPresent()) {
                return bound.endingAt(ScheduledFailure.AT_ONCE, obstacle.get());
            }
        }
        return bound;
    }

    private static Optional<LockstepException> obstacle(
            ViewInputs inputs, Relation known, InputBinding.Table binding, StoredTable table) {
        if (!table.isFollowed() || !table.wasCalled(known.name())) {
            return Optional.of(ErrorCode.SCHEMA_CHANGED
                    .error("the table is no longer followed")
                    .with(Fact.TABLE, known.name()));
        }
        return table.layout().lacks(inputs.underPresentNames(known), binding.reads()).stream()
                .findFirst()
                .map(column -> ErrorCode.SCHEMA_CHANGED
                        .error("the source has changed or dropped the column " + column + " of " + table.name())
                        .with(Fact.TABLE, table.name())
                        .with(Fact.COLUMN, column));
    }
}
