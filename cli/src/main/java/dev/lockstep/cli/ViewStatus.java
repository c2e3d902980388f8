package dev.lockstep.cli;

import dev.lockstep.core.internal.catalog.Generation;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.Repair;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.Head;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * What {@code status} tells of one identity of a view.
 *
 * @param repair the one that it has yet to publish
 * @param generation is absent for a view that the catalog has just lost
 * @param formers the identities that had the name before and still have history, oldest first
 */
record ViewStatus(
        Listing listing,
        ViewState state,
        Head head,
        Optional<LockstepException> failure,
        Optional<Repair> repair,
        Optional<Generation> generation,
        Optional<ViewStatus> rebuild,
        List<ViewStatus> formers) {
    /** One for each name. */
    static List<ViewStatus> of(RevisionStore store) {
        List<PublishedView> all = store.all();
        Map<UUID, Generation> generations = new StoreFolder(store.folder())
                .catalog().current().viewsWithHistory().stream()
                        .collect(Collectors.toMap(StoredView::identity, StoredView::generation));
        List<ViewStatus> identities =
                all.stream().map(view -> of(view, generations)).toList();
        List<ViewStatus> views = new ArrayList<>(identities.stream()
                .filter(view -> view.is(Listing.Role.HOLDER) || view.is(Listing.Role.RETIRED))
                .map(view -> view.among(identities))
                .toList());
        // A new view that reads a successor has no name of its own yet, and so no revision to show.
        Set<String> named = views.stream().map(ViewStatus::name).collect(Collectors.toSet());
        identities.stream()
                .filter(view -> view.is(Listing.Role.SUCCESSOR) && !named.contains(view.name()))
                .sorted(Comparator.comparing(ViewStatus::name))
                .forEach(waiting -> views.add(waiting.withoutRevisions()));
        return views;
    }

    private static ViewStatus of(PublishedView view, Map<UUID, Generation> generations) {
        ViewState state = view.state();
        boolean isGone = view.listing().role() == Listing.Role.RETIRED;
        Optional<Generation> generation =
                Optional.ofNullable(generations.get(view.descriptor().identity()));
        return new ViewStatus(
                view.listing(),
                state,
                isGone ? Head.NONE : view.head(),
                isGone ? Optional.empty() : view.failure().or(() -> generation.flatMap(Generation::refusal)),
                state == ViewState.REPAIRING ? view.pendingRepair() : Optional.empty(),
                generation,
                Optional.empty(),
                List.of());
    }

    private ViewStatus among(List<ViewStatus> identities) {
        List<ViewStatus> namesakes =
                identities.stream().filter(other -> other.name().equals(name())).toList();
        return new ViewStatus(
                listing,
                state,
                head,
                failure,
                repair,
                generation,
                namesakes.stream()
                        .filter(other -> other.is(Listing.Role.SUCCESSOR))
                        .findAny(),
                namesakes.stream()
                        .filter(other -> other.is(Listing.Role.FORMER))
                        .toList());
    }

    private ViewStatus withoutRevisions() {
        ViewState waiting = failure.isPresent() ? ViewState.FAILED : ViewState.BACKFILLING;
        return new ViewStatus(listing, waiting, Head.NONE, failure, Optional.empty(), generation, rebuild, formers);
    }

    String name() {
        return listing.view().name();
    }

    private boolean is(Listing.Role role) {
        return listing.role() == role;
    }

    /** A figure that only a view with a revision has. */
    String figure(long value, String otherwise) {
        return head.exists() ? Long.toString(value) : otherwise;
    }
}
