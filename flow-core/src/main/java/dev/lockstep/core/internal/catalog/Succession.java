package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.revisions.internal.Listing;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Passes a view's name from its current identity, the holder, to the successor that a rebuild has made, and retires
 * views.
 */
public final class Succession {
    private Succession() {}

    /**
     * Lets successors that have caught up take their names, together, so that a holder only ever reads holders. Those that
     * had the names stay as former identities.
     */
    public static StoreCatalog promote(
            StoreCatalog catalog,
            Predicate<UUID> hasCaughtUp,
            Predicate<UUID> hasFailed,
            Supplier<Listing.Takeover> now) {
        Set<String> names = catalog.views().stream()
                .filter(view -> view.is(Listing.Role.SUCCESSOR))
                .filter(view -> hasCaughtUp.test(view.identity())
                        || catalog.find(view.name(), Listing.Role.HOLDER).isEmpty())
                .map(StoredView::name)
                .collect(Collectors.toCollection(HashSet::new));
        while (names.removeAll(heldBack(catalog, names, hasFailed))) {}
        if (names.isEmpty()) {
            return catalog;
        }
        Listing.Takeover takeover = now.get();
        long version = takeover.version();
        StoreCatalog left = catalog.mapViews(
                view -> view.is(Listing.Role.HOLDER) && names.contains(view.name()) ? view.former(takeover) : view);
        return left.mapViews(view ->
                (names.contains(view.name()) ? view.with(holding(view.listing(), version)) : view).boundWithin(left));
    }

    /**
     * The names that cannot switch over yet: their successor reads a successor that is not ready, or another view will
     * go on reading their holder.
     */
    private static Set<String> heldBack(StoreCatalog catalog, Set<String> names, Predicate<UUID> hasFailed) {
        Set<String> held = new HashSet<>();
        for (StoredView child : catalog.liveViews()) {
            boolean readsOn = !hasFailed.test(child.identity())
                    && !(child.is(Listing.Role.HOLDER) && names.contains(child.name()));
            for (UUID identity : child.parents()) {
                StoredView parent = catalog.find(identity).orElseThrow();
                if (parent.is(Listing.Role.HOLDER) && readsOn) {
                    held.add(parent.name());
                } else if (parent.is(Listing.Role.SUCCESSOR) && !names.contains(parent.name())) {
                    held.add(child.name());
                }
            }
        }
        return held;
    }

    private static Listing holding(Listing successor, long version) {
        return successor
                .as(Listing.Role.HOLDER)
                .withPause(successor.pausedAt().isPresent() ? OptionalLong.of(version) : OptionalLong.empty());
    }

    /** Retires a view, with any successor and its former identities. One that is retired already stays so. */
    public static StoreCatalog retire(StoreCatalog catalog, String name) {
        if (catalog.find(name, Listing.Role.RETIRED).isPresent()) {
            return catalog;
        }
        StoredView retiring = catalog.find(name, Listing.Role.HOLDER)
                .or(() -> catalog.find(name, Listing.Role.SUCCESSOR))
                .orElseGet(() -> catalog.holder(name));
        List<String> pins = catalog.views().stream()
                .filter(view -> view.name().equals(name))
                .flatMap(view -> view.listing().pins().keySet().stream())
                .toList();
        List<String> readers = catalog.liveViews().stream()
                .filter(view -> view.parentsByName().containsKey(name))
                .map(StoredView::name)
                .distinct()
                .toList();
        if (!readers.isEmpty() || !pins.isEmpty()) {
            throw ErrorCode.VIEW_IN_USE
                    .error(readers.isEmpty() ? "the view is pinned as " + pins : "the view is read by " + readers)
                    .with(Fact.VIEW, name);
        }
        return catalog.without(view -> view.name().equals(name) && !view.equals(retiring))
                .mapViews(view -> view.equals(retiring) ? view.retired() : view);
    }
}
