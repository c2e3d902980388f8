package dev.lockstep.core.internal.catalog.activation;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.revisions.internal.Listing;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Looks up each name's newest identity in a catalog that is being changed. That is its successor if a rebuild is under
 * way, and otherwise its holder.
 */
final class LatestViews {
    private final Supplier<StoreCatalog> catalog;
    private final ActivationContext store;

    LatestViews(Supplier<StoreCatalog> catalog, ActivationContext store) {
        this.catalog = catalog;
        this.store = store;
    }

    Optional<StoredView> of(RelationName name) {
        return name.schema() == null || name.schema().equals("public") ? of(name.name()) : Optional.empty();
    }

    Optional<StoredView> of(String name) {
        Optional<StoredView> successor = catalog.get().find(name, Listing.Role.SUCCESSOR);
        return successor
                .filter(view -> !hasFailed(view))
                .or(() -> catalog.get().find(name, Listing.Role.HOLDER))
                .or(() -> successor);
    }

    boolean contains(StoredView view) {
        return of(view.name()).map(StoredView::identity).equals(Optional.of(view.identity()));
    }

    /** Whether each of a view's parents is the latest of its name. */
    boolean areReadBy(StoredView view) {
        return view.parentsByName().entrySet().stream()
                .allMatch(
                        parent -> of(parent.getKey()).map(StoredView::identity).equals(Optional.of(parent.getValue())));
    }

    /** A successor that is built on a failed one counts, before the engine has got round to it. */
    boolean hasFailed(StoredView view) {
        return catalog.get()
                .lineage(view)
                .filter(ancestor -> ancestor.equals(view) || ancestor.is(Listing.Role.SUCCESSOR))
                .anyMatch(ancestor -> ancestor.ending().isPresent() || store.hasFailed(ancestor.identity()));
    }

    boolean isFailedSuccessor(StoredView view) {
        return view.is(Listing.Role.SUCCESSOR) && hasFailed(view);
    }
}
