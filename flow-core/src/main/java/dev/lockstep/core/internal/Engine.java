package dev.lockstep.core.internal;

import dev.lockstep.core.internal.catalog.MissingFunctions;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.ingest.Ingestion;
import dev.lockstep.core.internal.ingest.Ingestions;
import dev.lockstep.core.internal.lifecycle.Lifecycle;
import dev.lockstep.core.internal.lifecycle.ViewProgress;
import dev.lockstep.core.internal.pipeline.Checkpoints;
import dev.lockstep.core.internal.pipeline.CurrentCatalog;
import dev.lockstep.core.internal.pipeline.Pipeline;
import dev.lockstep.core.internal.pipeline.PublishSignal;
import dev.lockstep.core.internal.pipeline.Takeovers;
import dev.lockstep.core.internal.pipeline.Ticks;
import dev.lockstep.core.internal.probe.EngineProbe;
import dev.lockstep.core.internal.query.TablePage;
import dev.lockstep.core.internal.retention.Collector;
import dev.lockstep.core.internal.store.CatalogFile;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.core.internal.store.SinkPositions;
import dev.lockstep.core.internal.store.SourcePositions;
import dev.lockstep.core.internal.store.StoreAccess;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.internal.store.VersionTimes;
import dev.lockstep.core.internal.view.MaintainedView;
import dev.lockstep.core.internal.view.ViewContext;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.revisions.internal.CommitIndex;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.spi.internal.source.SourceParts;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.transaction.internal.Storage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * Runs one store, by wiring its parts together. One thread at a time uses it, and it works only when called:
 *
 * <ul>
 *   <li>A source writes to its {@link #sourceContext}, and the {@link Pipeline} takes each transaction on to the readers.
 *   <li>Commands go to its {@link #lifecycle}.
 *   <li>Whatever these leave to do is done by {@link #work}, a bounded step at a time.
 * </ul>
 */
public final class Engine implements AutoCloseable {
    private final Closer closer;
    private final StoreFolder folder;
    private final CommitIndex commits;
    private final Storage storage;
    private final Views views;
    private final Checkpoints checkpoints;
    private final Pipeline pipeline;
    private final Ticks ticks;
    private final CurrentCatalog catalog;
    private final Takeovers takeovers;
    private final Ingestions ingestions;
    private final Lifecycle lifecycle;
    private final ViewProgress progress;
    private final SinkPositions sinks;
    private final Collector collector;
    private final FunctionRegistry functions;

    /** Opens a store, which it first creates if the folder is new or empty. */
    public static Engine openOrCreate(Path folder, Settings settings) {
        new StoreFolder(folder).create(settings.identities());
        return open(folder, settings);
    }

    /** Opens a store and recovers its tables. Its views catch up as the engine works. */
    public static Engine open(Path folder, Settings settings) {
        Closer closer = new Closer();
        try {
            return new Engine(new StoreFolder(folder), settings, closer);
        } catch (RuntimeException | Error e) {
            closer.closeAfter(e);
            throw e;
        }
    }

    /**
     * Wraps {@code opener} so that the engine first repairs the views whose collations this machine now orders
     * differently, since their state would be wrong. It is for an engine that may work before it has a source. A run
     * makes the same check when it activates its flow.
     */
    public static BiFunction<Path, Settings, Engine> reviewing(BiFunction<Path, Settings, Engine> opener) {
        return (folder, settings) -> {
            Engine engine = opener.apply(folder, settings);
            try {
                engine.lifecycle.reviewLocales(SourceAccess.NONE);
                return engine;
            } catch (RuntimeException | Error e) {
                engine.closer.closeAfter(e);
                throw e;
            }
        };
    }

    private Engine(StoreFolder folder, Settings settings, Closer closer) {
        this.closer = closer;
        this.folder = folder;
        this.functions = settings.functions();
        closer.add(folder.lock()::close);
        CatalogFile file = folder.catalog();
        new StoreAccess(folder.path()).enforce(settings.notices());
        Disk.syncFolders(folder.path());
        RevisionStore revisions = new RevisionStore(folder.path());
        SourcePositions positions = new SourcePositions(folder.path());
        commits = new CommitIndex(revisions);
        closer.add(commits::close);
        long durable = Math.max(commits.lastVersion(), folder.durableVersion(file.current()));
        storage = new Storage(folder.path(), settings.memoryBytes(), settings.checkpoints(), durable);
        closer.add(storage::close);
        commits.requireThrough(storage.versionAtOpen());
        StoreCatalog recovered = file.at(storage.lastCommit().version());
        if (file.intention().isPresent() || !folder.lists(recovered)) {
            folder.record(recovered);
        }
        sinks = new SinkPositions(folder.path());
        VersionTimes timeline = new VersionTimes(folder.path());

        ViewContext store = new ViewContext(storage, revisions, commits, settings);
        views = new Views(store);
        closer.add(views::close);
        checkpoints = new Checkpoints(store, views, recovered);
        pipeline = new Pipeline(store, positions, views, checkpoints);
        ticks = new Ticks(store, views, positions);
        catalog = new CurrentCatalog(folder, recovered, store, pipeline, checkpoints, ticks);
        catalog.addFollower(views::follow);
        takeovers = new Takeovers(store, views, catalog);
        ingestions = new Ingestions(store, views, pipeline, catalog, takeovers);
        closer.add(ingestions::close);
        lifecycle = new Lifecycle(store, views, pipeline, catalog, ingestions);
        progress = new ViewProgress(catalog, views, commits);
        collector = new Collector(store, views, catalog, checkpoints, sinks, timeline, pipeline.publishSignal());
    }

    /** Where the default source puts its transactions. */
    public SourceContext sourceContext() {
        return sourceContext(Commit.DEFAULT_SOURCE);
    }

    public SourceContext sourceContext(String source) {
        Ingestion ingestion = ingestion(source);
        return new SourceParts(ingestion.state(), ingestion, ingestion.reports(), ingestion.monitor());
    }

    Ingestion ingestion(String source) {
        return ingestions.of(source);
    }

    /** By name, those of the sources that have been given a {@link #sourceContext}. Any thread may ask. */
    public Map<String, SourceMonitor> sourceMonitors() {
        return ingestions.monitors();
    }

    /** Lets a group of users read the revisions, or with {@link StoreAccess#NOBODY} none. The store remembers it. */
    public void shareWith(String group) {
        // A file that is being written in the background would miss the change of rights.
        checkpoints.await();
        catalog.get().viewsWithHistory().forEach(view -> views.history(view).awaitImage());
        new StoreAccess(folder.path()).shareWith(group);
    }

    public SinkPositions sinks() {
        return sinks;
    }

    /** Any thread may use it. */
    public PublishSignal publishSignal() {
        return pipeline.publishSignal();
    }

    public Lifecycle lifecycle() {
        return lifecycle;
    }

    public ViewProgress progress() {
        return progress;
    }

    FunctionRegistry functions() {
        return functions;
    }

    /** Notes which views this engine leaves waiting for a Java function, so that the store's status can show it. */
    public void recordMissingFunctions() {
        catalog.change(MissingFunctions.record(catalog.get(), functions));
    }

    public StoreCatalog catalog() {
        return catalog.get();
    }

    /** From now on the views measure their work. */
    public EngineProbe probe() {
        return new EngineProbe(storage, views, catalog, progress, ingestions, sinks);
    }

    /** Takes one bounded step of the work that no source waits for, and says whether there was any. Call it until there is none. */
    public boolean work() {
        return pipeline.guard().call(() -> {
            boolean caughtUp = pipeline.catchUpSome();
            takeovers.promoteSuccessors();
            if (ingestions.areBetweenTransactions()) {
                lifecycle.releaseTables();
            }
            if (checkpoints.isDue()) {
                pipeline.publish();
            }
            boolean collected = collector.step();
            return caughtUp || collected;
        });
    }

    /** Lets time pass for the views that read the clock. Call it now and then while there is no work. */
    public void tick() {
        pipeline.guard().run(() -> {
            if (ingestions.areBetweenTransactions() && ticks.logIfNeeded()) {
                pipeline.publish();
            }
        });
    }

    /** Publishes all that is committed, and works until nothing is left. */
    public void settle() {
        pipeline.publish();
        while (work()) {}
    }

    /** Keeps the tables readable from a version on, until it is released. */
    public record Hold(long version, Runnable release) {}

    public Hold holdTables() {
        pipeline.publish();
        return holdTablesFrom(commits.lastVersion());
    }

    /** If that version is gone, it holds from the oldest that is left. */
    Hold holdTablesFrom(long version) {
        long held = Math.max(version, storage.horizon());
        return new Hold(held, checkpoints.hold(held));
    }

    /** Some rows of a table at a version that is held. */
    TablePage page(int table, long version, KeySpans keys) {
        // After a write that failed, the tables may hold part of a version.
        pipeline.guard().requireNoFailure();
        return TablePage.of(storage, table, version, keys);
    }

    /**
     * Makes a frozen copy of this store in a scratch folder. It takes almost no time or space, because the two share
     * their files. The caller deletes it.
     */
    public Path freeze() {
        pipeline.publish();
        while (views.stream().anyMatch(MaintainedView::isReplaying) && work()) {}
        Path copy = Disk.attempt(storage.scratch(), () -> Files.createTempDirectory(storage.scratch(), "frozen"));
        try {
            RevisionStore revisions = new RevisionStore(copy);
            Disk.list(folder.path()).stream()
                    .filter(entry -> folder.isData(entry) && Files.isRegularFile(entry))
                    .forEach(document -> Disk.linkInto(copy, document));
            storage.freezeInto(copy);
            commits.freezeInto(revisions);
            revisions.list(catalog.get().listings());
            catalog.get()
                    .viewsWithHistory()
                    .forEach(view -> views.history(view).freezeInto(revisions, view.identity()));
            return copy;
        } catch (LockstepException e) {
            Disk.delete(copy);
            throw e;
        }
    }

    /** Publishes all that is committed and takes a checkpoint, so that the next start has nothing to replay. */
    @Override
    public void close() {
        try {
            if (!pipeline.guard().hasFailed() && !closer.isClosed()) {
                pipeline.publish();
                checkpoints.start();
                checkpoints.await();
                collector.finish();
            }
        } catch (RuntimeException | Error e) {
            closer.closeAfter(e);
            throw e;
        }
        closer.close();
    }
}
