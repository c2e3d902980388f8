package dev.lockstep.core.internal.lifecycle;

import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.core.internal.catalog.Pins;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.catalog.Succession;
import dev.lockstep.core.internal.catalog.TableChanges;
import dev.lockstep.core.internal.catalog.TableLayout;
import dev.lockstep.core.internal.catalog.UnreadColumns;
import dev.lockstep.core.internal.catalog.activation.Activation;
import dev.lockstep.core.internal.catalog.activation.ActivationContext;
import dev.lockstep.core.internal.ingest.Ingestions;
import dev.lockstep.core.internal.pipeline.CurrentCatalog;
import dev.lockstep.core.internal.pipeline.Pipeline;
import dev.lockstep.core.internal.view.MaintainedView;
import dev.lockstep.core.internal.view.ViewContext;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.ViewStatement;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * The commands that change which views a store has and what they may do. Each is durable when it returns and safe to
 * repeat. The work that it leads to is done as the engine works, and {@link ViewProgress} tells when.
 */
public final class Lifecycle {
    private final Pipeline pipeline;
    private final CurrentCatalog current;
    private final Ingestions ingestions;
    private final ViewContext store;
    private final Views views;
    private final Map<RelationName, Set<String>> declared;
    /** Set by {@link #run}, since only a whole flow tells which tables are declared, and so which can be dropped. */
    private boolean releasesTables;

    public Lifecycle(ViewContext store, Views views, Pipeline pipeline, CurrentCatalog current, Ingestions ingestions) {
        this.pipeline = pipeline;
        this.current = current;
        this.ingestions = ingestions;
        this.declared = ingestions.declared();
        this.store = store;
        this.views = views;
    }

    public Limits limits() {
        return current.get().limits();
    }

    public void limit(Limits limits) {
        current.change(current.get().with(limits));
    }

    /** Activates the flow with which the engine was started, and gives the names of the views that this concerns. */
    public Set<String> run(Flow flow, SourceAccess source, boolean replaces) {
        StoreCatalog catalog = current.get();
        Set<String> named = flow.views().stream().map(ViewStatement::name).collect(Collectors.toSet());
        if (publishedVersion() == 0) {
            // Before its snapshot a store holds no data, so a corrected flow simply replaces the first attempt.
            catalog.liveViews().stream()
                    .filter(view -> !named.contains(view.name()))
                    .forEach(view -> notice("View " + view.name()
                            + " is dropped: it has no revision yet, and this flow leaves it out."));
            catalog = catalog.emptied();
        }
        List<String> paused = current.get().views().stream()
                .filter(view -> view.listing().isPaused())
                .map(StoredView::name)
                .filter(named::contains)
                .toList();
        Set<String> concerned = apply(catalog, source, activation -> {
            activation.reviewAllLocales();
            activation.add(flow, replaces, false);
            paused.stream().filter(unused -> publishedVersion() == 0).forEach(activation::pauseBeforeFirstRevision);
        });
        named.stream()
                .filter(name -> current.get().find(name, Listing.Role.RETIRED).isPresent())
                .forEach(name -> notice("View " + name + " stays retired. `lockstep activate` starts it again."));
        releasesTables = true;
        releaseTables();
        return concerned;
    }

    /** Repairs the views whose time zone or collations are no longer right, by these sources and by this machine. */
    public Set<String> reviewLocales(SourceAccess source) {
        return apply(current.get(), source, activation -> {
            activation.reviewAllLocales();
            activation.add(Flow.parse("", ""), false, false);
        });
    }

    /**
     * Takes the columns that no view reads and no flow declares out of a live database's stored tables. The source must not
     * be running yet.
     *
     * @param evenCapturedWhole whether to do so in the tables of which an earlier release captured all columns
     */
    public void shedColumns(String source, boolean evenCapturedWhole) {
        Map<Integer, TableLayout> layouts = new TreeMap<>();
        StoreCatalog catalog = current.get();
        for (StoredTable table : catalog.tables()) {
            boolean isAtRest = table.source().equals(source)
                    && table.isFollowed()
                    && table.wanted().isEmpty()
                    && !catalog.awaits(source);
            Set<String> unread = isAtRest ? UnreadColumns.of(catalog, table, declared) : Set.of();
            if (unread.isEmpty()) {
                continue;
            }
            if (table.keepsUnread() && !evenCapturedWhole) {
                notice("The store holds the columns " + unread + " of " + table.name()
                        + ", which no view reads and the flow does not declare. `run --shed-columns` removes them.");
            } else {
                notice("The store sheds the columns " + unread + " of " + table.name()
                        + ". Their values leave its files once no pin or paused view needs an earlier version.");
                layouts.put(table.number(), table.layout().omitting(unread));
            }
        }
        if (!layouts.isEmpty()) {
            ingestions.of(source).shed(layouts);
        }
    }

    public Set<String> activate(Flow flow, SourceAccess source, boolean replaces) {
        return apply(current.get(), source, activation -> activation.add(flow, replaces, true));
    }

    /** With a source, the view's tables are copied again. */
    public Set<String> rebuild(String name, SourceAccess source) {
        return apply(current.get(), source, activation -> activation.rebuild(List.of(name), source.takesSnapshots()));
    }

    /** With {@code startsOver}, the store forgets its position. No source may be running then. */
    public Set<String> rebuildAll(SourceAccess source, boolean startsOver) {
        StoreCatalog catalog = current.get();
        List<String> names =
                catalog.liveViews().stream().map(StoredView::name).distinct().toList();
        return apply(
                startsOver ? catalog.awaiting(Commit.DEFAULT_SOURCE, true) : catalog,
                source,
                activation -> activation.rebuild(names, source.takesSnapshots()));
    }

    private Set<String> apply(StoreCatalog catalog, SourceAccess source, Consumer<Activation> request) {
        Activation activation = new Activation(catalog, source, circumstances(publishedVersion()));
        request.accept(activation);
        Map<RelationName, List<Caveat>> caveats = activation.caveats();
        reportFindings(activation.findings());
        current.caveats().update(caveats);
        if (activation.needsVersion()) {
            current.changeWithEmptyVersion(activation.result());
        } else {
            current.change(activation.result());
        }
        activation
                .declared()
                .forEach((table, columns) -> declared.computeIfAbsent(table, unused -> new HashSet<>())
                        .addAll(columns));
        return activation.concerned();
    }

    /** Throws the first finding that blocks, after telling of the others. */
    private void reportFindings(List<Finding> findings) {
        Optional<Finding> first = findings.stream().filter(Finding::blocks).findFirst();
        findings.stream()
                .filter(finding -> !first.equals(Optional.of(finding)))
                .forEach(finding -> store.settings().notices().warn(finding.report()));
        Finding.requireNoneBlocks(findings);
    }

    private ActivationContext circumstances(long version) {
        return new ActivationContext() {
            @Override
            public long version() {
                return version;
            }

            @Override
            public boolean hasFailed(UUID view) {
                return views.find(view).filter(MaintainedView::hasFailed).isPresent();
            }

            @Override
            public boolean hasRevision(UUID view) {
                return views.find(view).filter(open -> open.shownVersion() > 0).isPresent();
            }

            @Override
            public long seenVersion(UUID view) {
                return views.get(view).seenVersion();
            }

            @Override
            public FunctionRegistry functions() {
                return store.settings().functions();
            }

            @Override
            public UUID newIdentity() {
                return store.settings().identities().get();
            }
        };
    }

    /** The view stays at the newest revision that a reader can have seen, and the log is kept for it. */
    public void pause(String name) {
        pipeline.publish();
        MaintainedView view = requireNotFailed(name);
        changeListing(
                name,
                listing -> listing.pausedAt().isPresent()
                        ? listing
                        : listing.withPause(OptionalLong.of(view.seenVersion())));
    }

    public void resume(String name) {
        requireNotFailed(name);
        changeListing(name, listing -> listing.withPause(OptionalLong.empty()));
    }

    private MaintainedView requireNotFailed(String name) {
        MaintainedView view = views.get(current.get().holder(name).identity());
        if (view.hasFailed()) {
            throw ErrorCode.VIEW_FAILED
                    .error("the view has failed with "
                            + view.failure().orElseThrow().code())
                    .with(Fact.VIEW, name);
        }
        return view;
    }

    public void retire(String name) {
        current.change(Succession.retire(current.get(), name));
    }

    /**
     * Keeps a revision, by default the newest, and all after it in its identity. A pin that exists moves only if a revision
     * or an identity is given.
     */
    public long pin(String name, String pin, OptionalLong revision, Optional<UUID> identity) {
        pipeline.publish();
        current.get().holder(name);
        OptionalLong existing = Pins.find(current.get(), name, pin);
        if (existing.isPresent() && revision.isEmpty() && identity.isEmpty()) {
            return existing.getAsLong();
        }
        PublishedView view = identity.map(id -> store.revisions().view(name, id))
                .orElseGet(() -> store.revisions().view(name));
        long pinned = revision.orElseGet(view::lastRevision);
        view.requireRevision(pinned);
        current.change(Pins.put(current.get(), view.descriptor(), pin, pinned));
        return pinned;
    }

    /** Says whether there was such a pin. */
    public boolean unpin(String name, String pin) {
        current.get().holder(name);
        boolean existed = Pins.find(current.get(), name, pin).isPresent();
        current.change(Pins.remove(current.get(), name, pin));
        return existed;
    }

    /** Changes the holder of a name and its successor alike. */
    private void changeListing(String name, UnaryOperator<Listing> change) {
        current.change(current.get()
                .mapViews(view -> view.name().equals(name) ? view.with(change.apply(view.listing())) : view));
    }

    /** Drops the tables that no view reads and the flow does not declare. No source may be within a transaction. */
    public void releaseTables() {
        if (releasesTables) {
            Set<RelationName> kept = new HashSet<>(declared.keySet());
            // Other sources declare their tables later, as they are attached, and one fed by hand cannot send its rows
            // again.
            current.get().tables().stream()
                    .filter(table -> !table.source().equals(Commit.DEFAULT_SOURCE))
                    .forEach(table -> kept.add(table.name()));
            current.change(TableChanges.release(current.get(), kept));
        }
    }

    /** Publishes first, because a catalog may name only durable versions. */
    private long publishedVersion() {
        pipeline.publish();
        return store.commits().lastVersion();
    }

    private void notice(String sentence) {
        store.settings().notices().accept(sentence);
    }
}
