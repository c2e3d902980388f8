package dev.lockstep.access.internal;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.format.internal.type.RelationName;
import java.util.List;

/** Someone who holds a token, with the rights that it had at one moment. */
public record Principal(String name, List<Right> rights) {
    /** Every caller of a server that has no tokens. */
    public static final Principal ANYONE = new Principal("anyone", List.of(Right.ALL));

    public Principal {
        rights = rights.stream().distinct().toList();
    }

    /** What concerns the store as a whole, such as its files and its sinks, is only for those who may. */
    public boolean mayReadAll() {
        return rights.contains(Right.ALL);
    }

    public boolean mayRead(RelationName table) {
        return has(Right.to(table));
    }

    public boolean mayRead(Lineage lineage) {
        return mayReadAll() || (lineage.isWhole() && lineage.tables().stream().allMatch(this::mayRead));
    }

    /** The views that it may read. To it, any other must look like one that does not exist. */
    public List<StoredView> viewsIn(StoreCatalog catalog) {
        return catalog.views().stream()
                .filter(view -> mayReadAll() || mayRead(Lineage.of(view, catalog)))
                .toList();
    }

    boolean has(Right wanted) {
        return rights.stream().anyMatch(right -> right.covers(wanted));
    }
}
