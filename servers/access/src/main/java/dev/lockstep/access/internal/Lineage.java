package dev.lockstep.access.internal;

import dev.lockstep.core.internal.catalog.InputBinding;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.revisions.internal.Listing;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * The tables that a result depends on, for access checks: all that its SQL names, directly or through other views,
 * even those that contribute no row.
 *
 * @param isWhole false if the catalog no longer knows the tables, as for a retired view. Reading then needs the right
 * to all tables.
 */
public record Lineage(Set<RelationName> tables, boolean isWhole) {
    /** The lineage of a result that reads no table. */
    public static final Lineage NONE = new Lineage(Set.of(), true);

    private static final Lineage LOST = new Lineage(Set.of(), false);

    public Lineage {
        tables = Set.copyOf(tables);
    }

    public static Lineage of(RelationName table) {
        return new Lineage(Set.of(table), true);
    }

    public static Lineage of(StoredView view, StoreCatalog catalog) {
        Set<RelationName> tables = new HashSet<>();
        List<StoredView> views = new ArrayList<>(List.of(view));
        Set<UUID> seen = new HashSet<>(Set.of(view.identity()));
        for (int next = 0; next < views.size(); next++) {
            StoredView reader = views.get(next);
            if (reader.is(Listing.Role.RETIRED) || reader.hasOutlivedAParent()) {
                return LOST;
            }
            for (Relation named : reader.meanings().values()) {
                Optional<StoredView> parent = parent(reader, named.name(), catalog);
                if (parent.isEmpty()) {
                    tables.add(named.name());
                } else if (seen.add(parent.get().identity())) {
                    views.add(parent.get());
                }
            }
        }
        return new Lineage(tables, true);
    }

    /**
     * The view that a name in a view's SQL refers to. An input that the planner dropped has no binding, so it is looked
     * up by name.
     */
    private static Optional<StoredView> parent(StoredView reader, RelationName name, StoreCatalog catalog) {
        InputBinding binding = reader.bindings().get(name);
        if (binding instanceof InputBinding.Parent parent) {
            return Optional.of(catalog.liveViews().stream()
                    .filter(view -> view.identity().equals(parent.identity()))
                    .findAny()
                    .orElseThrow());
        }
        return binding == null && name.schema() == null
                ? catalog.find(name.name(), Listing.Role.HOLDER)
                : Optional.empty();
    }

    /** The lineage of a result that reads the tables of both. */
    public Lineage and(Lineage other) {
        Set<RelationName> both = new HashSet<>(tables);
        both.addAll(other.tables);
        return new Lineage(both, isWhole && other.isWhole);
    }
}
