package dev.lockstep.http.internal;

import dev.lockstep.access.internal.Lineage;
import dev.lockstep.access.internal.Principal;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.Doorbell;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import java.util.Comparator;

/** A running engine's store as requests see it, until it is closed. Any thread may use it. */
final class ServedEngine implements AutoCloseable {
    /** One identity of a view, and the tables to which its reader must keep its rights. */
    record View(PublishedView files, Lineage lineage) {}

    private final LiveEngine engine;
    private final EngineMonitor monitor;
    private volatile boolean isBroken;
    private volatile boolean isClosed;

    ServedEngine(LiveEngine engine, EngineMonitor monitor) {
        this.engine = engine;
        this.monitor = monitor;
        engine.onBreakdown(() -> isBroken = true);
    }

    boolean isSound() {
        return !isBroken;
    }

    boolean isReady() {
        return !isBroken
                && !isClosed
                && hasStarted()
                && sample().vitals().sources().values().stream()
                        .allMatch(source -> source.read().isUp());
    }

    boolean hasStarted() {
        return monitor.hasSeenReady();
    }

    void requireOpen() {
        if (isBroken || isClosed) {
            throw ErrorCode.ENGINE_STOPPED.error("the engine is stopping");
        }
    }

    MonitorSample sample() {
        return monitor.sample();
    }

    StoreFolder folder() {
        return new StoreFolder(engine.folder());
    }

    Doorbell doorbell() {
        return engine.chime().doorbell();
    }

    /** The rights are judged for one identity, and only its files are read, whoever takes the name meanwhile. */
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

    /** The same for a view that the caller may not read as for one that does not exist. */
    static LockstepException unknown(String name) {
        return ErrorCode.VIEW_UNKNOWN.error("no such view").with(Fact.VIEW, name);
    }

    @Override
    public void close() {
        isClosed = true;
        engine.chime().ring();
        monitor.close();
    }
}
