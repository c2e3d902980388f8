package dev.lockstep.core.internal;

import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.source.Ingest;
import dev.lockstep.format.internal.type.Catalog;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.revisions.internal.CommitIndex;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.transaction.internal.Storage;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs one flow on one store. One thread at a time uses it, and it works only when called. */
public final class Engine implements AutoCloseable {
    /** Closed last to first. */
    private final Deque<Runnable> closers;

    private final RevisionStore revisions;
    private final SourcePosition position;
    private final Storage storage;
    private final CommitIndex commits;
    private final Map<RelationName, MaintainedView> views = new LinkedHashMap<>();
    private final Ingestion ingestion;
    private @Nullable Throwable breakdown;

    /**
     * Opens or creates a store, activates the flow's new views, and brings all views up to the end of the log.
     *
     * @param source the source's own table definitions, if it has any
     */
    public static Engine start(Path folder, Flow flow, Optional<Catalog> source, Settings settings) {
        Deque<Runnable> closers = new ArrayDeque<>();
        try {
            return new Engine(folder, flow, source, settings, closers);
        } catch (RuntimeException | Error e) {
            closeAll(closers);
            throw e;
        }
    }

    private Engine(Path folder, Flow flow, Optional<Catalog> source, Settings settings, Deque<Runnable> closers) {
        this.closers = closers;
        StoreFolder store = new StoreFolder(folder);
        closers.push(store.lock()::close);
        StoreCatalog stored = store.catalog();
        revisions = new RevisionStore(folder);
        position = new SourcePosition(folder);
        long shown = Math.max(position.version(), store.shownVersion(stored));
        storage = new Storage(folder, settings.memoryBytes(), settings.checkpoints(), shown);
        closers.push(storage::close);
        commits = new CommitIndex(revisions, storage.versionAtOpen());
        closers.push(commits::close);

        StoreCatalog catalog =
                Activation.of(flow, source, stored, storage.lastCommit().version());
        store.record(stored, catalog);
        catalog.views().forEach(view -> open(view, catalog, settings));
        ingestion = new Ingestion(this, catalog, storage, position, settings);
        closers.push(ingestion::close);
        advanceViews();
    }

    private void open(StoredView stored, StoreCatalog catalog, Settings settings) {
        Function<Relation, ViewInput> inputFor = relation -> views.containsKey(relation.name())
                ? views.get(relation.name()).asInput()
                : new ViewInput.Table(storage, catalog.tables().indexOf(relation));
        MaintainedView view =
                new MaintainedView(stored, revisions.view(stored.descriptor()), inputFor, storage, commits, settings);
        closers.push(view::close);
        views.put(stored.relation().name(), view);
    }

    /** Where a source puts its transactions. */
    public Ingest ingest() {
        return ingestion;
    }

    /** The way of the transactions that {@link Ingestion} has logged since the last call. */
    void publish() {
        write(() -> {
            storage.sync();
            position.save(storage.lastCommit());
            if (commits.lastVersion() < storage.lastCommit().version()) {
                advanceViews();
            }
            if (storage.wantsCheckpoint()) {
                checkpoint();
            }
            storage.collect();
        });
    }

    private void advanceViews() {
        storage.commitsAfter(commits.lastVersion(), commits::append);
        commits.flush();
        for (MaintainedView view : views.values()) {
            view.catchUp(storage.lastCommit().version());
        }
    }

    /** Every view has caught up or failed, so none needs an older version again. */
    private void checkpoint() {
        commits.sync();
        views.values().forEach(MaintainedView::prepareCheckpoint);
        storage.checkpoint(storage.lastCommit().version());
    }

    /** A write that fails may be half done, so none may follow it. The next start recovers as from a crash. */
    void write(Runnable write) {
        if (breakdown instanceof RuntimeException earlier) {
            throw earlier;
        } else if (breakdown instanceof Error earlier) {
            throw earlier;
        }
        try {
            write.run();
        } catch (RuntimeException | Error e) {
            breakdown = e;
            throw e;
        }
    }

    /** The errors of all failed views, in order of activation. */
    public List<LockstepException> failures() {
        return revisions.views().stream()
                .flatMap(view -> view.failure().stream())
                .toList();
    }

    /** Publishes all that is committed and takes a checkpoint, so that the next start has nothing to replay. */
    @Override
    public void close() {
        try {
            if (breakdown == null && !closers.isEmpty()) {
                publish();
                if (storage.lastCommit().version() >= Ingestion.SNAPSHOT_VERSION) {
                    checkpoint();
                }
                storage.awaitCheckpoint();
            }
        } finally {
            closeAll(closers);
        }
    }

    private static void closeAll(Deque<Runnable> closers) {
        if (!closers.isEmpty()) {
            try {
                closers.pop().run();
            } finally {
                closeAll(closers);
            }
        }
    }
}
