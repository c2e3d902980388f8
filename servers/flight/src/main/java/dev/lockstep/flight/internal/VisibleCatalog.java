package dev.lockstep.flight.internal;

import dev.lockstep.access.internal.Lineage;
import dev.lockstep.access.internal.Principal;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.query.PlannedQuery;
import dev.lockstep.core.internal.query.QueryCatalog;
import dev.lockstep.core.internal.store.StoreFolder;
import java.nio.file.Path;

/** The part of a catalog that one principal may see. */
record VisibleCatalog(StoreCatalog catalog, Principal principal) {
    /** Reads the catalog from its file, so that it does not wait for the engine's lock. */
    static VisibleCatalog of(Path store, Principal principal) {
        return new VisibleCatalog(new StoreFolder(store).catalog().current(), principal);
    }

    QueryCatalog shelf() {
        return QueryCatalog.of(catalog).only(this::maySee);
    }

    private boolean maySee(QueryCatalog.Item item) {
        return item instanceof QueryCatalog.View
                ? principal.seesAllViews() || principal.mayRead(lineageOf(item))
                : principal.mayRead(item.relation().name());
    }

    Lineage lineageOf(QueryCatalog.Item item) {
        return item instanceof QueryCatalog.View view
                ? Lineage.of(view.stored(), catalog)
                : Lineage.of(item.relation().name());
    }

    Lineage lineageOf(PlannedQuery query) {
        return query.named().stream().map(this::lineageOf).reduce(Lineage.NONE, Lineage::and);
    }
}
