package dev.lockstep.core.internal.ingest;

import dev.lockstep.core.internal.pipeline.CurrentCatalog;
import dev.lockstep.core.internal.pipeline.Pipeline;
import dev.lockstep.core.internal.pipeline.Takeovers;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.internal.view.ViewContext;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.source.SourceMonitor;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** The {@link Ingestion} of each source. Each has an open transaction of its own, and versions follow the order of commits. */
public final class Ingestions implements AutoCloseable {
    private final ViewContext store;
    private final Views views;
    private final Pipeline pipeline;
    private final CurrentCatalog catalog;
    private final Takeovers takeovers;
    private final Map<String, Ingestion> bySource = new ConcurrentSkipListMap<>();
    private final Map<RelationName, Set<String>> declared = new HashMap<>();
    private final Closer closer = new Closer();

    public Ingestions(ViewContext store, Views views, Pipeline pipeline, CurrentCatalog catalog, Takeovers takeovers) {
        this.store = store;
        this.views = views;
        this.pipeline = pipeline;
        this.catalog = catalog;
        this.takeovers = takeovers;
    }

    /** Makes the source's ingestion on first use. */
    public Ingestion of(String source) {
        return bySource.computeIfAbsent(source, name -> {
            Ingestion ingestion = new Ingestion(name, store, views, pipeline, catalog, takeovers, declared);
            closer.add(ingestion::close);
            catalog.addFollower(ingestion::follow);
            return ingestion;
        });
    }

    /** By table, the columns that the flows of this run declare, which the store keeps even if no view reads them. */
    public Map<RelationName, Set<String>> declared() {
        return declared;
    }

    public boolean areBetweenTransactions() {
        return bySource.values().stream().allMatch(Ingestion::isBetweenTransactions);
    }

    /** By source. Any thread may ask. */
    public Map<String, SourceMonitor> monitors() {
        Map<String, SourceMonitor> monitors = new TreeMap<>();
        bySource.forEach((name, ingestion) -> monitors.put(name, ingestion.monitor()));
        return monitors;
    }

    @Override
    public void close() {
        closer.close();
    }
}
