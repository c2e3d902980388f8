package dev.lockstep.core.internal.command;

import dev.lockstep.core.internal.catalog.Generation;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.status.Health;
import dev.lockstep.core.status.StoreStatus;
import dev.lockstep.core.status.ViewStatus;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.plan.internal.LocaleUse;
import dev.lockstep.revisions.internal.Head;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the status of a store's views from its files, with no lock and no engine. */
public final class StatusReader {
    private final List<PublishedView> identities;
    private final Map<UUID, StoredView> catalog;

    private StatusReader(Path folder) {
        identities = new RevisionStore(folder).all();
        catalog = new StoreFolder(folder)
                .catalog().current().viewsWithHistory().stream()
                        .collect(Collectors.toMap(StoredView::identity, view -> view));
    }

    /** @param health that of the running engine, if there is one */
    public static StoreStatus read(Path folder, Optional<Health> health) {
        return new StoreStatus(new StatusReader(folder).views(), health);
    }

    private List<ViewStatus> views() {
        List<ViewStatus> views = new ArrayList<>();
        for (PublishedView view : identities) {
            if (is(view, Listing.Role.HOLDER) || is(view, Listing.Role.RETIRED)) {
                views.add(statusOf(
                        view,
                        true,
                        namesakes(view, Listing.Role.SUCCESSOR).findAny(),
                        namesakes(view, Listing.Role.FORMER).toList()));
            }
        }
        // A new view that reads a successor has no name of its own yet, and so no revision to show.
        Set<String> named = views.stream().map(ViewStatus::name).collect(Collectors.toSet());
        identities.stream()
                .filter(view -> is(view, Listing.Role.SUCCESSOR) && !named.contains(nameOf(view)))
                .sorted(Comparator.comparing(StatusReader::nameOf))
                .forEach(waiting -> views.add(statusOf(waiting, false, Optional.empty(), List.of())));
        return views;
    }

    private Stream<ViewStatus> namesakes(PublishedView view, Listing.Role role) {
        return identities.stream()
                .filter(other -> is(other, role) && nameOf(other).equals(nameOf(view)))
                .map(other -> statusOf(other, true, Optional.empty(), List.of()));
    }

    /** @param isReadable whether a reader could ask for its revisions */
    private ViewStatus statusOf(
            PublishedView view, boolean isReadable, Optional<ViewStatus> rebuild, List<ViewStatus> formers) {
        ViewState published = view.state();
        boolean isRetired = is(view, Listing.Role.RETIRED);
        // The catalog may just have lost the view.
        Optional<StoredView> stored =
                Optional.ofNullable(catalog.get(view.descriptor().identity()));
        Optional<Generation> generation = stored.map(StoredView::generation);
        LocaleUse locale = generation.map(Generation::use).orElse(LocaleUse.NONE);
        Head head = isRetired || !isReadable ? Head.NONE : view.head();
        Optional<LockstepException> failure =
                isRetired ? Optional.empty() : view.failure().or(() -> generation.flatMap(Generation::refusal));
        ViewState own = isReadable ? published : failure.isPresent() ? ViewState.FAILED : ViewState.BACKFILLING;
        ViewState state = stored.map(each -> each.reportedState(own)).orElse(own);
        return new ViewStatus(
                nameOf(view),
                view.descriptor().identity(),
                state,
                head.exists()
                        ? Optional.of(new ViewStatus.Revisions(
                                view.listing().oldest(),
                                head.revision(),
                                head.totals().rows()))
                        : Optional.empty(),
                view.listing().pins(),
                failure.or(() -> stored.flatMap(StoredView::missingFunction)),
                state == ViewState.REPAIRING ? view.pendingRepair() : Optional.empty(),
                locale.timeZone(),
                List.copyOf(locale.collations()),
                rebuild,
                formers);
    }

    private static boolean is(PublishedView view, Listing.Role role) {
        return view.listing().role() == role;
    }

    private static String nameOf(PublishedView view) {
        return view.descriptor().name();
    }
}
