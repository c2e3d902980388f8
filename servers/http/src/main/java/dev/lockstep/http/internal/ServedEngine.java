package dev.lockstep.http.internal;

import dev.lockstep.access.internal.Lineage;
import dev.lockstep.access.internal.Principal;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.metrics.EngineMonitor;
import dev.lockstep.core.internal.metrics.MonitorReport;
import dev.lockstep.core.internal.metrics.MonitorSample;
import dev.lockstep.core.internal.metrics.MonitoredEngine;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.status.Health;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishWatch;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import java.time.Duration;
import java.util.Comparator;

/** An engine as requests see it, until it or the server is closed. Any thread may use it. */
final class ServedEngine implements AutoCloseable {
    /** One identity of a view, and the tables to which its reader must keep its rights. */
    record View(PublishedView files, Lineage lineage) {}

    private final FlowEngine flow;
    private final LiveEngine engine;
    private final EngineMonitor monitor;
    private volatile boolean isBroken;
    private volatile boolean isClosed;

    static ServedEngine start(FlowEngine flow, Duration samplePeriod) {
        MonitoredEngine monitored = flow.unwrap(MonitoredEngine.class);
        ServedEngine served =
                new ServedEngine(flow, monitored.live(), EngineMonitor.start(monitored, samplePeriod, sample -> {}));
        monitored.live().onBreakdown(() -> served.isBroken = true);
        monitored.onClose(served::close);
        return served;
    }

    private ServedEngine(FlowEngine flow, LiveEngine engine, EngineMonitor monitor) {
        this.flow = flow;
        this.engine = engine;
        this.monitor = monitor;
    }

    Health health() {
        return flow.health();
    }

    /** A subscription asks this before each revision, for which {@link #health} would cost too much. */
    boolean isStopping() {
        return isBroken || isClosed;
    }

    void requireOpen() {
        if (isStopping()) {
            throw ErrorCode.ENGINE_STOPPED.error("the engine is stopping");
        }
    }

    /** The latest figures, without the views and the parts of the store that this caller may not see. */
    MonitorReport reportFor(Principal principal) {
        MonitorSample sample = monitor.latest();
        return sample.report(principal.viewsIn(sample.catalog()), principal.seesAllViews());
    }

    StoreFolder folder() {
        return new StoreFolder(engine.folder());
    }

    PublishWatch publishWatch() {
        return engine.publishSignal().publishWatch();
    }

    /**
     * Finds one identity and checks the rights to it. Only that identity's files are read, even if a rebuild takes the
     * name meanwhile.
     */
    View view(String name, Principal principal) {
        StoreCatalog catalog = folder().catalog().current();
        StoredView view = principal.viewsIn(catalog).stream()
                .filter(candidate -> candidate.name().equals(name))
                .min(Comparator.comparing(candidate -> candidate.listing().role()))
                .orElseThrow(() -> unknown(name));
        if (view.is(Listing.Role.RETIRED)) {
            throw RevisionStore.retired(name);
        }
        PublishedView files = new RevisionStore(engine.folder())
                .views().stream()
                        .filter(published -> published.descriptor().identity().equals(view.identity()))
                        .findAny()
                        .orElseThrow(() -> ErrorCode.VIEW_NOT_READY
                                .error("the view is being built")
                                .with(Fact.VIEW, name));
        return new View(files, Lineage.of(view, catalog));
    }

    /** A view that the caller may not read gets the same error as one that does not exist, so that its name stays secret. */
    static LockstepException unknown(String name) {
        return ErrorCode.VIEW_UNKNOWN.error("no such view").with(Fact.VIEW, name);
    }

    @Override
    public void close() {
        isClosed = true;
        engine.publishSignal().signal();
        monitor.close();
    }
}
