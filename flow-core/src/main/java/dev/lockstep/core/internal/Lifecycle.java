package dev.lockstep.core.internal;

import dev.lockstep.core.internal.catalog.Activation;
import dev.lockstep.core.internal.catalog.Circumstances;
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
import dev.lockstep.core.internal.view.MaintainedView;
import dev.lockstep.core.internal.view.Surroundings;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.format.internal.type.Finding;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.ViewStatement;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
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
 * repeat. The work that it leads to is done as the engine works, and {@link Standing} tells when.
 */
public final class Lifecycle {
    private final Engine engine;
    private final Surroundings store;
    private final Views views;
    private final Map<RelationName, Set<String>> declared = new HashMap<>();
    /** Only a run knows which tables are declared, and so which can go. */
    private boolean releasesTables;

    Lifecycle(Engine engine, Surroundings store, Views views) {
        this.engine = engine;
        this.store = store;
        this.views = views;
    }

    public Limits limits() {
        return engine.catalog().limits();
    }

    public void limit(Limits limits) {
        engine.change(engine.catalog().with(limits));
    }

    /** Takes up the flow of a run, and gives the names of the views that this concerns. */
    public Set<String> run(Flow flow, SourceAccess source, boolean replaces) {
        StoreCatalog catalog = engine.catalog();
        Set<String> named = flow.views().stream().map(ViewStatement::name).collect(Collectors.toSet());
        if (publishedVersion() == 0) {
            // Before its snapshot a store holds no data, so a corrected flow simply replaces the first attempt.
            catalog.liveViews().stream()
                    .filter(view -> !named.contains(view.name()))
                    .forEach(view -> notice("View " + view.name()
                            + " is dropped: it has no revision yet, and this flow leaves it out."));
            catalog = catalog.emptied();
        }
        List<String> paused = engine.catalog().views().stream()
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
                .filter(name ->
                        engine.catalog().find(name, Listing.Role.RETIRED).isPresent())
                .forEach(name -> notice("View " + name + " stays retired. `lockstep activate` starts it again."));
        releasesTables = true;
        releaseTables();
        return concerned;
    }

    /** Repairs the views whose time zone or collations are no longer right, by these sources and by this machine. */
    public Set<String> reviewLocales(SourceAccess source) {
        return apply(engine.catalog(), source, activation -> {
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
        StoreCatalog catalog = engine.catalog();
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
            engine.ingestion(source).shed(layouts);
        }
    }

    public Set<String> activate(Flow flow, SourceAccess source, boolean replaces) {
        return apply(engine.catalog(), source, activation -> activation.add(flow, replaces, true));
    }

    /** With a source, the view's tables are copied again. */
    public Set<String> rebuild(String name, SourceAccess source) {
        return apply(
                engine.catalog(), source, activation -> activation.rebuild(List.of(name), source.takesSnapshots()));
    }

    /** With {@code startsOver}, the store forgets its position. No source may be running then. */
    public Set<String> rebuildAll(SourceAccess source, boolean startsOver) {
        StoreCatalog catalog = engine.catalog();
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
        heed(activation.findings());
        engine.caveats().update(caveats);
        if (activation.needsVersion()) {
            engine.changeWithEmptyVersion(activation.result());
        } else {
            engine.change(activation.result());
        }
        activation
                .declared()
                .forEach((table, columns) -> declared.computeIfAbsent(table, unused -> new HashSet<>())
                        .addAll(columns));
        return activation.concerned();
    }

    /** Throws the first finding that blocks, after telling of the others. */
    private void heed(List<Finding> findings) {
        Optional<Finding> first = findings.stream().filter(Finding::blocks).findFirst();
        findings.stream()
                .filter(finding -> !first.equals(Optional.of(finding)))
                .forEach(finding -> notice(finding.report()));
        Finding.requireNoneBlocks(findings);
    }

    private Circumstances circumstances(long version) {
        return new Circumstances() {
            @Override
            public long version() {
                return version;
            }

            @Override
            public boolean hasFailed(UUID view) {
                return engine.hasFailed(view);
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
            public UUID newIdentity() {
                return store.settings().identities().get();
            }
        };
    }

    /** The view stays at the newest revision that a reader can have seen, and the log is kept for it. */
    public void pause(String name) {
        publishedVersion();
        MaintainedView view = sound(name);
        relist(
                name,
                listing -> listing.pausedAt().isPresent()
                        ? listing
                        : listing.withPause(OptionalLong.of(view.seenVersion())));
    }

    public void resume(String name) {
        sound(name);
        relist(name, listing -> listing.withPause(OptionalLong.empty()));
    }

    private MaintainedView sound(String name) {
        MaintainedView view = views.get(engine.catalog().holder(name).identity());
        if (view.hasFailed()) {
            throw ErrorCode.VIEW_FAILED
                    .error("the view has failed with "
                            + view.failure().orElseThrow().code())
                    .with(Fact.VIEW, name);
        }
        return view;
    }

    public void retire(String name) {
        engine.change(Succession.retire(engine.catalog(), name));
    }

    /**
     * Keeps a revision, by default the newest, and all after it in its identity. A pin that exists moves only if a revision
     * or an identity is given.
     */
    public long pin(String name, String pin, OptionalLong revision, Optional<UUID> identity) {
        publishedVersion();
        engine.catalog().holder(name);
        OptionalLong existing = Pins.find(engine.catalog(), name, pin);
        if (existing.isPresent() && revision.isEmpty() && identity.isEmpty()) {
            return existing.getAsLong();
        }
        PublishedView view = identity.map(id -> store.revisions().view(name, id))
                .orElseGet(() -> store.revisions().view(name));
        long pinned = revision.orElseGet(view::lastRevision);
        view.requireRevision(pinned);
        engine.change(Pins.put(engine.catalog(), view.descriptor(), pin, pinned));
        return pinned;
    }

    /** Says whether there was such a pin. */
    public boolean unpin(String name, String pin) {
        engine.catalog().holder(name);
        boolean existed = Pins.find(engine.catalog(), name, pin).isPresent();
        engine.change(Pins.remove(engine.catalog(), name, pin));
        return existed;
    }

    /** Changes the holder of a name and its successor alike. */
    private void relist(String name, UnaryOperator<Listing> change) {
        engine.change(engine.catalog()
                .mapViews(view -> view.name().equals(name) ? view.with(change.apply(view.listing())) : view));
    }

    void promoteSuccessors() {
        long version = store.commits().lastVersion();
        StoreCatalog before = engine.catalog();
        if (before.views().stream().noneMatch(view -> view.is(Listing.Role.SUCCESSOR))) {
            return;
        }
        StoreCatalog after = Succession.promote(
                before,
                view -> views.get(view).hasReached(version),
                view -> views.get(view).hasFailed(),
                () -> new Listing.Takeover(
                        version,
                        store.storage().lastCommit().time(),
                        store.settings().clock().instant().truncatedTo(ChronoUnit.MILLIS)));
        if (after.equals(before)) {
            return;
        }
        List<MaintainedView> ending = before.holdersMissingFrom(after).stream()
                .map(view -> views.get(view.identity()))
                .toList();
        // After a crash, a holder first publishes again all that was seen of it, since its history stays.
        if (!ending.stream().allMatch(MaintainedView::hasRecovered)) {
            return;
        }
        ending.forEach(MaintainedView::prepareToEnd);
        engine.change(after);
        before.views().stream()
                .filter(view -> view.is(Listing.Role.SUCCESSOR)
                        && engine.catalog()
                                .find(view.name(), Listing.Role.SUCCESSOR)
                                .isEmpty()
                        && view.listing().rebuilt())
                .forEach(view -> notice(
                        "View " + view.name() + " is rebuilt, and now has the identity " + view.identity() + "."));
    }

    void releaseTables() {
        if (releasesTables) {
            Set<RelationName> kept = new HashSet<>(declared.keySet());
            // Other sources declare their tables later, as they are attached, and one fed by hand cannot send its rows
            // again.
            engine.catalog().tables().stream()
                    .filter(table -> !table.source().equals(Commit.DEFAULT_SOURCE))
                    .forEach(table -> kept.add(table.name()));
            engine.change(TableChanges.release(engine.catalog(), kept));
        }
    }

    /** A catalog may name only durable versions. */
    private long publishedVersion() {
        engine.publish();
        return store.commits().lastVersion();
    }

    private void notice(String sentence) {
        store.settings().notices().accept(sentence);
    }
}
