package dev.lockstep.core.internal.catalog.activation;

import dev.lockstep.core.internal.catalog.MissingFunctions;
import dev.lockstep.core.internal.catalog.Repairs;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.catalog.TableChanges;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.ViewStatement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Works out the catalog that a flow or a rebuild leads to. It changes nothing itself, so a refusal leaves no trace.
 *
 * <p>Two rules hold for its result. A holder, the identity that currently has a view's name, reads only other holders,
 * so readers never see two views that disagree. And each name's latest view reads its parents' latest, so that all can
 * change over together. Starting a view breaks the second rule for its children, which are therefore started again in
 * turn.
 */
public final class Activation {
    private final ActivationContext store;
    private final TableRequests tables;
    private final CaveatCheck caveats;
    private final String declaring;
    private final SourceLocales locales;
    private final LatestViews latest;
    private final ViewPlanner planner;
    private final Set<UUID> started = new HashSet<>();
    private final Set<String> concerned = new LinkedHashSet<>();
    private final Map<RelationName, Set<String>> declared = new HashMap<>();
    private StoreCatalog catalog;
    private boolean reviewsAll;

    public Activation(StoreCatalog catalog, SourceAccess source, ActivationContext store) {
        this.catalog = catalog;
        this.store = store;
        this.caveats = new CaveatCheck(source);
        this.declaring = source.declaring();
        this.latest = new LatestViews(() -> this.catalog, store);
        this.locales = new SourceLocales(catalog, source);
        this.tables = new TableRequests(catalog, source, store.version() == 0);
        this.planner = new ViewPlanner(() -> this.catalog, store, latest, tables, locales, caveats);
    }

    /**
     * Starts the flow's new views.
     *
     * @param replaces whether changed SQL rebuilds a view, or is refused
     * @param revives whether a retired view of the same SQL counts as new
     */
    public void add(Flow flow, boolean replaces, boolean revives) {
        caveats.declare(
                flow.caveats(), flow.tables().stream().map(Relation::name).collect(Collectors.toSet()));
        flow.tables().stream()
                .filter(table -> !flow.dumped().contains(table.name()) || tables.needsDeclarations())
                .forEach(table -> declare(table, flow, replaces));
        for (ViewStatement statement : flow.views()) {
            catalog = catalog.mapViews(view ->
                    view.name().equals(statement.name()) ? EditedNames.adopt(view, statement, tables.names()) : view);
        }
        reviewLocales(flow.views(), replaces);
        for (ViewStatement statement : flow.views()) {
            concerned.add(statement.name());
            define(statement, replaces || store.version() == 0, revives);
        }
        restartStaleViews();
        catalog.liveViews().forEach(view -> tables.refusePartitions(view, flow));
    }

    /** Has {@link #add} plan all views again, which a store needs whenever it meets its source anew. */
    public void reviewAllLocales() {
        reviewsAll = true;
    }

    /**
     * Reviews the stored views before a flow's statements are applied. A statement that differs from its view's only in
     * its SET statements replaces the stored one, unless that changes the view's rows.
     */
    private void reviewLocales(List<ViewStatement> statements, boolean replaces) {
        Map<UUID, ViewStatement> restated = new HashMap<>();
        Set<String> replaced = new HashSet<>();
        for (ViewStatement statement : statements) {
            List<StoredView> same = catalog.liveViews().stream()
                    .filter(view -> view.name().equals(statement.name()) && isSame(view, statement))
                    .toList();
            same.stream()
                    .filter(view -> !GenerationReview.hasSameSettings(view, statement))
                    .forEach(view -> restated.put(view.identity(), statement));
            if (same.isEmpty() && replaces) {
                replaced.add(statement.name());
            }
        }
        reviewLocales(restated, replaced);
    }

    /**
     * Reviews the views whenever a source's locale has changed, because the new locale must not be stored before they
     * are checked against it.
     */
    private void reviewLocales(Map<UUID, ViewStatement> restated, Set<String> replaced) {
        if (reviewsAll || !restated.isEmpty() || !locales.learned().equals(catalog.locales())) {
            GenerationReview review = new GenerationReview(tables.applyTo(catalog), locales, store);
            catalog = review.run(restated, view -> isExempt(view, replaced.contains(view.name())));
            review.toRestart().stream().filter(latest::contains).toList().forEach(view -> start(view.statement()));
        }
    }

    /**
     * Whether the review skips a view. A holder is repaired even while it is being rebuilt, because its successor may
     * wait or fail. It is skipped if the store is starting over from its source, or if an earlier release made it and
     * the flow replaces it in order to keep the old answers.
     */
    private boolean isExempt(StoredView view, boolean isReplaced) {
        return started.contains(view.identity())
                || (view.is(Listing.Role.SUCCESSOR) && !latest.contains(view))
                || (isReplaced && !view.generation().isLocalized())
                || ((isReplaced || !latest.contains(view))
                        && tables.applyTo(catalog).sourcesOf(view).anyMatch(catalog::awaits));
    }

    private boolean isSame(StoredView view, ViewStatement statement) {
        return view.statement().sameAs(statement)
                && !new GenerationReview(tables.applyTo(catalog), locales, store).changesRows(view, statement);
    }

    private void declare(Relation table, Flow flow, boolean replaces) {
        TableRequests.Declared stored = tables.declare(table, replaces);
        locales.declare(declaring, stored.table(), flow.collations().getOrDefault(table.name(), Map.of()));
        declared.put(stored.table(), stored.columns());
    }

    private void define(ViewStatement statement, boolean replaces, boolean revives) {
        String name = statement.name();
        Predicate<StoredView> isSame = view -> isSame(view, statement);
        Optional<StoredView> known = latest.of(name);
        if (known.isEmpty()) {
            if (revives
                    || catalog.find(name, Listing.Role.RETIRED).filter(isSame).isEmpty()) {
                start(statement);
            }
        } else if (!isSame.test(known.get()) && !replaces) {
            throw ErrorCode.VIEW_CHANGED
                    .error("the view's SQL differs from what the store was last given")
                    .with(Fact.VIEW, name);
        } else if (isSame.test(known.get())
                || catalog.find(name, Listing.Role.HOLDER).filter(isSame).isPresent()) {
            // A replacement that the flow no longer asks for is called off.
            catalog = catalog.without(
                    view -> view.name().equals(name) && view.is(Listing.Role.SUCCESSOR) && !isSame.test(view));
        } else {
            start(statement);
        }
    }

    /** Starts successors for some views, unless they are under way. With {@code afresh}, their tables are copied again. */
    public void rebuild(List<String> names, boolean afresh) {
        reviewLocales(Map.of(), Set.copyOf(names));
        for (String name : names) {
            concerned.add(latest.of(name).orElseGet(() -> catalog.holder(name)).name());
            StoredView view = current(name, true);
            if (!started.contains(view.identity()) && (afresh || !view.is(Listing.Role.SUCCESSOR))) {
                view = start(view.statement());
            }
            List<StoredView> lineage = catalog.lineage(view).toList();
            lineage.stream()
                    .filter(unused -> afresh)
                    .flatMap(ancestor -> ancestor.tables().stream())
                    .forEach(table -> tables.refresh(table.number()));
            // A child's rebuild that failed is tried again.
            catalog = catalog.without(child -> latest.isFailedSuccessor(child)
                    && catalog.lineage(child).anyMatch(lineage.get(0)::equals)
                    && hasHolder(child.name()));
        }
        restartStaleViews();
    }

    public void pauseBeforeFirstRevision(String name) {
        catalog = catalog.mapViews(
                view -> view.name().equals(name) ? view.with(view.listing().withPause(OptionalLong.of(0))) : view);
    }

    List<StoredView> views() {
        return catalog.views();
    }

    /** The sources' findings on the tables that this would capture. Any finding that blocks rules out the result. */
    public List<Finding> findings() {
        return tables.findings();
    }

    /** By table, the caveats that replace those which the store has. */
    public Map<RelationName, List<Caveat>> caveats() {
        return caveats.learned(tables.applyTo(catalog).tables());
    }

    /** The catalog that all this leads to. */
    public StoreCatalog result() {
        StoreCatalog result = MissingFunctions.clearInstalled(
                tables.applyTo(catalog).withLocales(locales.learned()), store.functions());
        long version = store.version() + 1;
        return needsVersion()
                ? TableChanges.assignBases(Repairs.settle(result, version), version)
                : TableChanges.assignBases(result, store.version());
    }

    /** Whether the result settles a repair, and so holds only together with a new version that changes no row. */
    public boolean needsVersion() {
        StoreCatalog result = tables.applyTo(catalog);
        return !Repairs.settle(result, store.version() + 1).equals(result);
    }

    /** The names of the views that were asked for or started. */
    public Set<String> concerned() {
        return concerned;
    }

    /** The columns that the flow declares, by the names of their tables in the store. */
    public Map<RelationName, Set<String>> declared() {
        return declared;
    }

    private StoredView start(ViewStatement statement) {
        try {
            boolean isRestart = latest.of(statement.name()).isPresent();
            StoredView view = planner.plan(statement, parent -> current(parent, isRestart));
            if (catalog.lineage(view)
                    .skip(1)
                    .anyMatch(ancestor -> ancestor.name().equals(view.name()))) {
                throw ErrorCode.SQL_INVALID.error("the view would read itself");
            }
            Optional<LockstepException> refusal = catalog.refusalBeneath(view);
            if (refusal.isPresent()) {
                throw refusal.get().copy();
            }
            if (!tables.names().namesakes(RelationName.of(view.name())).isEmpty()) {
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

    /**
     * Removes the views that a new one displaces, and gives its listing: as the holder of the name, or as a successor.
     * A holder that has published nothing is simply dropped.
     */
    private Listing takePlace(StoredView view) {
        Optional<StoredView> holder = catalog.find(view.name(), Listing.Role.HOLDER);
        Optional<StoredView> stays = holder.filter(old -> store.hasRevision(old.identity()));
        boolean wasRead = stays.isPresent()
                || catalog.views().stream()
                        .anyMatch(old -> old.name().equals(view.name())
                                && (old.is(Listing.Role.RETIRED)
                                        || old.listing().rebuilt()));
        catalog = catalog.without(old ->
                old.name().equals(view.name()) && !old.is(Listing.Role.FORMER) && !stays.equals(Optional.of(old)));
        boolean waits =
                stays.isPresent() || catalog.lineage(view).anyMatch(ancestor -> ancestor.is(Listing.Role.SUCCESSOR));
        // A view that is rebuilt only because its parent is stays paused.
        OptionalLong pause = holder.filter(unused -> !concerned.contains(view.name()))
                .map(old -> old.listing().pausedAt())
                .orElse(OptionalLong.empty());
        Listing listing = view.listing()
                .as(waits ? Listing.Role.SUCCESSOR : Listing.Role.HOLDER)
                .withPause(pause);
        return wasRead ? listing.asRebuilt() : listing;
    }

    /**
     * The latest view of a name, restarted first if it is outdated. With {@code mends}, as in a rebuild, failed views
     * beneath it are restarted too. Without it, a failed view is refused.
     */
    private StoredView current(String name, boolean mends) {
        StoredView before = latest.of(name).orElseThrow();
        if (latest.hasFailed(before) && !mends) {
            throw ErrorCode.VIEW_FAILED.error("the view " + name + " has failed");
        }
        before.parentsByName().keySet().stream()
                .filter(parent -> latest.of(parent).isPresent())
                .forEach(parent -> current(parent, mends));
        StoredView view = latest.of(name).orElseThrow();
        return isOutdated(view) || latest.hasFailed(view) ? start(view.statement()) : view;
    }

    private void restartStaleViews() {
        for (Optional<StoredView> stale = firstStale(); stale.isPresent(); stale = firstStale()) {
            StoredView view = stale.get();
            // A successor that adds nothing to its holder is dropped. The holder is then started again only if it must
            // be.
            boolean addsNothing = view.is(Listing.Role.SUCCESSOR)
                    && catalog.find(view.name(), Listing.Role.HOLDER)
                            .filter(holder -> latest.hasFailed(view)
                                    || (!started.contains(view.identity())
                                            && !latest.hasFailed(holder)
                                            && isSame(holder, view.statement())))
                            .isPresent();
            if (addsNothing) {
                catalog = catalog.without(view::equals);
            } else {
                start(view.statement());
            }
        }
    }

    private Optional<StoredView> firstStale() {
        return catalog.liveViews().stream().filter(this::isStale).findFirst();
    }

    /**
     * Whether a view must be restarted because what it reads has changed. A failed rebuild stays visible in the status,
     * and is retried only when a view beneath it changes.
     */
    private boolean isStale(StoredView view) {
        if (latest.isFailedSuccessor(view)) {
            return view.parentsByName().entrySet().stream()
                    .anyMatch(parent -> catalog.find(parent.getValue()).isEmpty()
                            || latest.of(parent.getKey())
                                    .map(StoredView::identity)
                                    .filter(next -> started.contains(next) && !next.equals(parent.getValue()))
                                    .isPresent());
        }
        return (view.is(Listing.Role.SUCCESSOR)
                        || catalog.find(view.name(), Listing.Role.SUCCESSOR).isEmpty())
                && isOutdated(view);
    }

    private boolean isOutdated(StoredView view) {
        return !latest.areReadBy(view) || !tables.stillServe(view);
    }

    private boolean hasHolder(String name) {
        return catalog.find(name, Listing.Role.HOLDER).isPresent();
    }
}
