package dev.lockstep.access.internal;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.revisions.internal.Listing;
import java.util.List;

/**
 * A caller, with the rights that it had at one moment.
 *
 * @param hasToken false on a server without tokens, where a caller may not learn what a view is made of
 */
public record Principal(String name, List<Right> rights, boolean hasToken) {
    /** Every caller of a server that has no tokens. It sees each view, and nothing of the tables behind them. */
    public static final Principal ANYONE = new Principal("anyone", List.of(), false);

    /** A caller whose token is missing or revoked. */
    public static final Principal NOBODY = new Principal("nobody", List.of());

    public Principal(String name, List<Right> rights) {
        this(name, rights, true);
    }

    public Principal {
        rights = rights.stream().distinct().toList();
    }

    /** Whether it has the right {@code *}, which also shows the details of errors in the store's files, source and sinks. */
    public boolean mayReadAll() {
        return rights.contains(Right.ALL);
    }

    /** Whether it sees every view, and the figures of the whole store. */
    public boolean seesAllViews() {
        return !hasToken || mayReadAll();
    }

    public boolean mayRead(RelationName table) {
        return has(Right.to(table));
    }

    /** Whether it may read a view of these tables. */
    public boolean mayRead(Lineage lineage) {
        return seesAllViews() || (lineage.isWhole() && lineage.tables().stream().allMatch(this::mayRead));
    }

    /** The views that it may read. To it, any other must look like one that does not exist. */
    public List<StoredView> viewsIn(StoreCatalog catalog) {
        return catalog.views().stream()
                .filter(view -> !view.is(Listing.Role.FORMER))
                .filter(view -> seesAllViews() || mayRead(Lineage.of(view, catalog)))
                .toList();
    }

    boolean has(Right wanted) {
        return rights.stream().anyMatch(right -> right.covers(wanted));
    }
}
