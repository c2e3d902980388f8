package dev.lockstep.core.internal.lifecycle;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.pipeline.CurrentCatalog;
import dev.lockstep.core.internal.view.MaintainedView;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.CommitIndex;
import dev.lockstep.revisions.internal.Listing;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Reports the views' progress, for commands and programs that wait for them to catch up. */
public final class ViewProgress {
    private final CurrentCatalog current;
    private final Views views;
    private final CommitIndex commits;

    public ViewProgress(CurrentCatalog current, Views views, CommitIndex commits) {
        this.current = current;
        this.views = views;
        this.commits = commits;
    }

    /** Whether the view that holds a name has gone as far as it can. */
    public boolean hasSettled(String name) {
        return current.get()
                .find(name, Listing.Role.HOLDER)
                .filter(view -> isBusy(views.get(view.identity())))
                .isEmpty();
    }

    /** The same for some names and their successors, which may have to wait for any other successor. */
    public boolean haveSettled(Set<String> names) {
        boolean rebuilds = names.stream()
                .anyMatch(
                        name -> current.get().find(name, Listing.Role.SUCCESSOR).isPresent());
        return views.stream()
                .filter(view -> names.contains(view.stored().name())
                        || (rebuilds && view.stored().is(Listing.Role.SUCCESSOR)))
                .noneMatch(this::isBusy);
    }

    private boolean isBusy(MaintainedView view) {
        Listing listing = view.stored().listing();
        boolean isAtItsPause = listing.isPaused()
                && (view.seenVersion() == 0
                        || view.hasReached(listing.pausedAt().getAsLong()));
        if (view.hasFailed() || isAtItsPause) {
            return false;
        }
        boolean waitsForInput =
                !view.descriptor().hasBasis() || view.parents().stream().anyMatch(this::isBusy);
        return view.hasWork(commits.lastVersion())
                || (waitsForInput && failureOf(view).isEmpty());
    }

    /** A view that cannot be computed here, for want of a collation or a function, counts as failed. */
    private static Optional<LockstepException> failureOf(MaintainedView view) {
        return view.failure().or(view.stored().generation()::refusal).or(view::unavailableFunction);
    }

    /** Whether a snapshot must come from the source before every view can go on. */
    public boolean needsSource() {
        return commits.lastVersion() == 0
                || current.get().tables().stream()
                        .anyMatch(table -> table.wanted().isPresent());
    }

    /** Whether a view has yet to publish again what it had before a crash. */
    public boolean isReplaying() {
        return views.stream().anyMatch(MaintainedView::isReplaying);
    }

    /** Whether each view has published again all that readers may have seen before this start. */
    public boolean hasRecovered() {
        return views.stream().allMatch(MaintainedView::hasRecovered);
    }

    /** Whether every view can be read: the first snapshot is in, nothing is being replayed, and no view is still working towards its first revision. */
    public boolean isServing() {
        return publishedVersion() > 0
                && hasRecovered()
                && views.stream()
                        .filter(view -> view.stored().is(Listing.Role.HOLDER))
                        .allMatch(view -> view.head().exists() || !isBusy(view));
    }

    public long publishedVersion() {
        return commits.lastVersion();
    }

    /** For each name, the failure of its rebuild, or else of its view unless a rebuild is under way. */
    public List<LockstepException> failures(Predicate<String> names) {
        StoreCatalog catalog = current.get();
        return catalog.liveViews().stream()
                .filter(view -> names.test(view.name()))
                .filter(view -> view.is(Listing.Role.SUCCESSOR)
                        || catalog.find(view.name(), Listing.Role.SUCCESSOR).isEmpty())
                .flatMap(view -> failureOf(views.get(view.identity())).stream())
                .toList();
    }

    /** Those of the names whose view or rebuild stands still, though it is neither paused nor failed itself. */
    public List<String> heldUp(Set<String> names) {
        return views.stream()
                .filter(view -> names.contains(view.stored().name())
                        && !view.hasFailed()
                        && !view.stored().listing().isPaused())
                .filter(view -> view.stored().is(Listing.Role.SUCCESSOR) || !view.hasReached(commits.lastVersion()))
                .map(view -> view.stored().name())
                .distinct()
                .toList();
    }
}
