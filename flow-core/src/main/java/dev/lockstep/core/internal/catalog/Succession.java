package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.revisions.internal.Listing;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** How views give up their names: to a successor, or for good. */
public final class Succession {
    private Succession() {}

    /** Lets successors that have caught up take their names, together, so that no view is left without a parent. */
    public static StoreCatalog promote(
            StoreCatalog catalog, Predicate<UUID> hasCaughtUp, Predicate<UUID> hasFailed, long version) {
        Set<String> names = catalog.views().stream()
                .filter(view -> view.is(Listing.Role.SUCCESSOR) && hasCaughtUp.test(view.identity()))
                .map(StoredView::name)
                .collect(Collectors.toCollection(HashSet::new));
        while (names.removeAll(heldBack(catalog, names, hasFailed))) {}
        if (names.isEmpty()) {
            return catalog;
        }
        return withoutOrphans(catalog.without(view -> view.is(Listing.Role.HOLDER) && names.contains(view.name())))
                .mapViews(view -> names.contains(view.name()) ? view.with(holding(view.listing(), version)) : view);
    }

    /** Those of the names whose successor reads one that is not ready, or whose holder is read by a view that stays. */
    private static Set<String> heldBack(StoreCatalog catalog, Set<String> names, Predicate<UUID> hasFailed) {
        Set<String> held = new HashSet<>();
        for (StoredView child : catalog.liveViews()) {
            boolean moves = names.contains(child.name());
            boolean stays = child.is(Listing.Role.HOLDER) ? !moves : !hasFailed.test(child.identity());
            for (StoredView parent : catalog.liveViews()) {
                if (!child.parents().contains(parent.identity())) {
                    continue;
                }
                if (parent.is(Listing.Role.HOLDER) && stays) {
                    held.add(parent.name());
                } else if (parent.is(Listing.Role.SUCCESSOR)
                        && child.is(Listing.Role.SUCCESSOR)
                        && !names.contains(parent.name())) {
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

    private static StoreCatalog withoutOrphans(StoreCatalog catalog) {
        Set<UUID> left = new HashSet<>();
        List<StoredView> views = new ArrayList<>();
        for (StoredView view : catalog.views()) {
            if (left.containsAll(view.parents())) {
                left.add(view.identity());
                views.add(view);
            }
        }
        return catalog.withViews(views);
    }

    /** Retires a view and any successor. One that is retired already stays so. */
    public static StoreCatalog retire(StoreCatalog catalog, String name) {
        if (catalog.find(name, Listing.Role.RETIRED).isPresent()) {
            return catalog;
        }
        Set<String> pins = catalog.holder(name).listing().pins().keySet();
        List<String> readers = catalog.liveViews().stream()
                .filter(view -> view.bindings().get(RelationName.of(name)) instanceof Binding.Parent)
                .map(StoredView::name)
                .distinct()
                .toList();
        if (!readers.isEmpty() || !pins.isEmpty()) {
            throw ErrorCode.VIEW_IN_USE
                    .error(readers.isEmpty() ? "the view is pinned as " + pins : "the view is read by " + readers)
                    .with(Fact.VIEW, name);
        }
        return catalog.without(view -> view.name().equals(name) && view.is(Listing.Role.SUCCESSOR))
                .mapViews(view -> view.name().equals(name) ? view.retired() : view);
    }
}
