package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.operators.internal.plan.Query;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.ViewStatement;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Works out the catalog that a flow or a rebuild leads to. It changes nothing itself, so a refusal leaves no trace.
 *
 * <p>Starting a view under a name that is taken makes a successor, and leaves the views that read the name stale. Each
 * of them is started again in turn, on its parents' successors. A view that has shown nothing is simply replaced.
 */
public final class Activation {
    private final Circumstances store;
    private final TableClaims tables;
    private final Set<UUID> superseded = new HashSet<>();
    private final Set<UUID> started = new HashSet<>();
    private final Set<String> concerned = new LinkedHashSet<>();
    private final Set<RelationName> declared = new HashSet<>();
    private StoreCatalog catalog;
    private boolean snapshotsAfresh;

    public Activation(StoreCatalog catalog, SourceAccess source, Circumstances store) {
        this.catalog = catalog;
        this.store = store;
        this.tables = new TableClaims(catalog, source, store.version() == 0);
    }

    /**
     * Starts the flow's new views.
     *
     * @param replaces whether changed SQL rebuilds a view, or is refused
     * @param revives whether a retired view of the same SQL counts as new
     */
    public void add(Flow flow, boolean replaces, boolean revives) {
        flow.tables().forEach(table -> declared.add(tables.declare(table, replaces)));
        for (ViewStatement statement : flow.views()) {
            concerned.add(statement.name());
            define(statement, replaces || store.version() == 0, revives);
        }
        restartStaleViews();
        if (!tables.sourceHasCatalog()) {
            catalog.liveViews().forEach(view -> refusePartitions(view, flow));
        }
    }

    private void define(ViewStatement statement, boolean replaces, boolean revives) {
        Predicate<StoredView> isSame = view -> view.statement().sameAs(statement);
        Optional<StoredView> holder = catalog.find(statement.name(), Listing.Role.HOLDER);
        if (holder.isEmpty()) {
            if (revives
                    || catalog.find(statement.name(), Listing.Role.RETIRED)
                            .filter(isSame)
                            .isEmpty()) {
                start(statement);
            }
        } else if (isSame.test(latest(statement.name()))) {
            // A replacement that failed, and that the flow no longer asks for, is forgotten.
            catalog = catalog.without(
                    view -> view.name().equals(statement.name()) && isFailedSuccessor(view) && !isSame.test(view));
        } else if (replaces) {
            start(statement);
        } else if (!isSame.test(holder.get())) {
            throw ErrorCode.VIEW_CHANGED
                    .error("the view's SQL differs from what the store has run so far")
                    .with(Fact.VIEW, statement.name());
        }
    }

    /** Starts successors for some views, unless they are under way. With {@code afresh}, their tables are copied again. */
    public void rebuild(List<String> names, boolean afresh) {
        snapshotsAfresh = afresh;
        for (String name : names) {
            concerned.add(catalog.holder(name).name());
            StoredView view = current(name, true);
            if (!started.contains(view.identity()) && (afresh || !isUnderWay(view))) {
                view = start(view.statement());
            }
            if (afresh) {
                catalog.lineage(view)
                        .flatMap(ancestor -> ancestor.tables().stream())
                        .toList()
                        .forEach(table -> tables.refresh(table.number()));
            }
        }
        snapshotsAfresh = false;
        restartStaleViews();
    }

    private boolean isUnderWay(StoredView view) {
        return view.is(Listing.Role.SUCCESSOR)
                && catalog.views().stream()
                        .filter(this::isFailedSuccessor)
                        .noneMatch(failed -> catalog.lineage(failed).anyMatch(view::equals));
    }

    List<StoredView> views() {
        return catalog.views();
    }

    /** The catalog that all this leads to, unless the source cannot capture a table of it. */
    public StoreCatalog result() {
        return TableChanges.assignBases(tables.applyTo(catalog), store.version());
    }

    /** The names of the views that were asked for or started. */
    public Set<String> concerned() {
        return concerned;
    }

    /** The tables that the flow declares, by their names in the store. */
    public Set<RelationName> declared() {
        return declared;
    }

    private StoredView start(ViewStatement statement) {
        try {
            StoredView view = plan(statement);
            if (catalog.lineage(view)
                    .skip(1)
                    .anyMatch(ancestor -> ancestor.name().equals(view.name()))) {
                throw ErrorCode.SQL_INVALID.error("the view would read itself");
            }
            if (!tables.namesakes(RelationName.of(view.name())).isEmpty()) {
                throw ErrorCode.SQL_AMBIGUOUS_NAME.error("a view cannot have the name of a captured table");
            }
            StoredView placed = view.with(takePlace(view));
            catalog = catalog.adding(placed);
            started.add(placed.identity());
            concerned.add(placed.name());
            return placed;
        } catch (LockstepException e) {
            throw e.with(Fact.VIEW, statement.name());
        }
    }

    private StoredView plan(ViewStatement statement) {
        Optional<StoredView> former = catalog.find(statement.name(), Listing.Role.HOLDER);
        Map<RelationName, Relation> meanings = new LinkedHashMap<>();
        Query query = statement.plan(name -> {
            Optional<Relation> meaning = isView(name)
                    ? Optional.of(current(name.name(), former.isPresent()).relation())
                    : tables.find(tables.sourceHasCatalog() ? name : formerMeaning(former, name));
            meaning.ifPresent(relation -> meanings.put(name, relation));
            return meaning;
        });
        Map<RelationName, Binding> bindings = new LinkedHashMap<>();
        for (Relation relation : query.reads()) {
            bindings.put(
                    relation.name(),
                    isView(relation.name())
                            ? new Binding.Parent(latest(relation.name().name()).identity())
                            : tables.claim(relation, query.columnsRead(relation), snapshotsAfresh));
        }
        ViewDescriptor descriptor =
                new ViewDescriptor(statement.name(), store.newIdentity(), query.schema(), ViewDescriptor.NO_BASIS);
        return new StoredView(
                catalog.nextOwner(), Listing.of(descriptor), statement.sql(), meanings, bindings, Optional.empty());
    }

    /** Without the source's search path, a name means the table that it meant before. */
    private static RelationName formerMeaning(Optional<StoredView> former, RelationName name) {
        Relation meaning = former.isPresent() ? former.get().meanings().get(name) : null;
        return meaning == null ? name : meaning.name();
    }

    /** Makes room for a new view under its name, and says in which role it starts. */
    private Listing takePlace(StoredView view) {
        Optional<StoredView> holder = catalog.find(view.name(), Listing.Role.HOLDER);
        if (holder.isPresent() && !holder.get().listing().pins().isEmpty()) {
            throw ErrorCode.VIEW_IN_USE.error("rebuilding the view would lose what is pinned as "
                    + holder.get().listing().pins().keySet());
        }
        Optional<StoredView> stays = holder.filter(old -> store.hasRevision(old.identity()) && !isOrphan(old));
        boolean wasRead = catalog.views().stream()
                .anyMatch(old -> old.name().equals(view.name())
                        && (old.is(Listing.Role.RETIRED)
                                || old.listing().rebuilt()
                                || store.hasRevision(old.identity())));
        catalog = catalog.without(old -> old.name().equals(view.name()) && !stays.equals(Optional.of(old)));
        stays.ifPresent(old -> superseded.add(old.identity()));
        // A view that is rebuilt only because its parent is stays paused.
        OptionalLong pause = holder.filter(unused -> !concerned.contains(view.name()))
                .map(old -> old.listing().pausedAt())
                .orElse(OptionalLong.empty());
        Listing listing = view.listing()
                .as(stays.isPresent() ? Listing.Role.SUCCESSOR : Listing.Role.HOLDER)
                .withPause(pause);
        return wasRead ? listing.asRebuilt() : listing;
    }

    private boolean isView(RelationName name) {
        return name.schema() == null
                && catalog.find(name.name(), Listing.Role.HOLDER).isPresent();
    }

    /** The view that will have a name once the rebuilds under way are done. */
    private StoredView latest(String name) {
        return catalog.find(name, Listing.Role.SUCCESSOR)
                .filter(view -> !hasFailed(view))
                .orElseGet(() -> catalog.holder(name));
    }

    /** As {@link #latest}, once it is fit to build on. A rebuild mends the failed views beneath it, and a new view is refused. */
    private StoredView current(String name, boolean mends) {
        if (hasFailed(latest(name)) && !mends) {
            throw ErrorCode.VIEW_FAILED.error("the view " + name + " has failed");
        }
        latest(name).bindings().forEach((parent, binding) -> {
            if (binding instanceof Binding.Parent) {
                current(parent.name(), mends);
            }
        });
        StoredView view = latest(name);
        return isStale(view) || hasFailed(view) ? start(view.statement()) : view;
    }

    private void restartStaleViews() {
        for (Optional<StoredView> stale = firstStale(); stale.isPresent(); stale = firstStale()) {
            StoredView view = stale.get();
            if (isFailedSuccessor(view)) {
                catalog = catalog.without(view::equals);
            } else {
                start(latest(view.name()).statement());
            }
        }
    }

    private Optional<StoredView> firstStale() {
        return catalog.liveViews().stream().filter(this::isStale).findFirst();
    }

    private boolean isStale(StoredView view) {
        boolean hasFuture =
                view.is(Listing.Role.SUCCESSOR) || latest(view.name()).equals(view);
        return isOrphan(view)
                || (hasFuture
                        && (!Collections.disjoint(view.parents(), superseded)
                                || !view.tables().stream()
                                        .allMatch(table ->
                                                tables.sourceHasCatalog() || tables.stillServes(view, table))));
    }

    private boolean isOrphan(StoredView view) {
        return view.parents().stream().anyMatch(parent -> catalog.find(parent).isEmpty());
    }

    private boolean hasFailed(StoredView view) {
        return view.ending().isPresent() || store.hasFailed(view.identity());
    }

    private boolean isFailedSuccessor(StoredView view) {
        return view.is(Listing.Role.SUCCESSOR) && hasFailed(view);
    }

    private static void refusePartitions(StoredView view, Flow flow) {
        for (RelationName table : view.bindings().keySet()) {
            if (flow.partitioning().contains(table)) {
                throw ErrorCode.SQL_UNSUPPORTED
                        .error(
                                "events may name a partition or its parent, so this view could miss rows; declare the tables that the events name as plain tables, and read those")
                        .with(Fact.VIEW, view.name())
                        .with(Fact.TABLE, table);
            }
        }
    }
}
