package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.type.Catalog;
import dev.lockstep.operators.internal.plan.Query;
import dev.lockstep.sql.internal.Flow;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Plans a flow as a new store would, without one. */
public final class Explanation implements Circumstances {
    private Explanation() {}

    /** Each view's query, by name. Whether the source could capture the tables is not asked. */
    public static Map<String, Query> queries(Flow flow, Optional<Catalog> source) {

        Activation activation =
                new Activation(StoreCatalog.empty(UUID.randomUUID()), SourceAccess.of(source), new Explanation());
        activation.add(flow, false, false);
        Map<String, Query> queries = new LinkedHashMap<>();
        activation.views().forEach(view -> queries.put(view.name(), view.query()));
        return queries;
    }

    @Override
    public long version() {
        return 0;
    }

    @Override
    public boolean hasFailed(UUID view) {
        return false;
    }

    @Override
    public boolean hasRevision(UUID view) {
        return false;
    }

    @Override
    public UUID newIdentity() {
        return UUID.randomUUID();
    }
}
