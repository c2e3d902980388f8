package dev.lockstep.core.internal.pipeline;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.Succession;
import dev.lockstep.core.internal.view.MaintainedView;
import dev.lockstep.core.internal.view.ViewContext;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.revisions.internal.Listing;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Gives a view's name to its successor, which a rebuild has made, once that has caught up with the log. */
public final class Takeovers {
    private final ViewContext store;
    private final Views views;
    private final CurrentCatalog catalog;

    public Takeovers(ViewContext store, Views views, CurrentCatalog catalog) {
        this.store = store;
        this.views = views;
        this.catalog = catalog;
    }

    /** Lets each successor that is ready take over. */
    public void promoteSuccessors() {
        long version = store.commits().lastVersion();
        StoreCatalog before = catalog.get();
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
        // The old identity keeps its history, so after a crash it must first publish again all that readers have seen.
        if (!ending.stream().allMatch(MaintainedView::hasRecovered)) {
            return;
        }
        ending.forEach(MaintainedView::prepareToEnd);
        catalog.change(after);
        before.views().stream()
                .filter(view -> view.is(Listing.Role.SUCCESSOR)
                        && catalog.get()
                                .find(view.name(), Listing.Role.SUCCESSOR)
                                .isEmpty()
                        && view.listing().rebuilt())
                .forEach(view -> store.settings()
                        .notices()
                        .accept("View " + view.name() + " is rebuilt, and now has the identity " + view.identity()
                                + "."));
    }
}
