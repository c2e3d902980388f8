package dev.lockstep.core.internal;

import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredCaveats;
import dev.lockstep.core.internal.query.TablePage;
import dev.lockstep.core.internal.store.CatalogFile;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.core.internal.store.SinkPositions;
import dev.lockstep.core.internal.store.SourcePositions;
import dev.lockstep.core.internal.store.StoreAccess;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.internal.store.Timeline;
import dev.lockstep.core.internal.view.MaintainedView;
import dev.lockstep.core.internal.view.Surroundings;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.revisions.internal.CommitIndex;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceParts;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.transaction.internal.Storage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs one store. One thread at a time uses it, and it works only when called: a source calls its {@link #ingest}, commands
 * go to its {@link #lifecycle}, and whatever they leave to do is done by {@link #work}, a bounded step at a time.
 */
public final class Engine implements AutoCloseable {
    private final Closer closer;
    private final StoreFolder folder;
    private final SourcePositions position;
    private final CommitIndex commits;
    private final Storage storage;
    private final Views views;
    private final Checkpoints checkpoints;
    private final Collector collector;
    private final Settings settings;
    private final SinkPositions sinks;
    private final Map<String, Ingestion> sources = new ConcurrentSkipListMap<>();
    private final Lifecycle lifecycle;
    private final Ticks ticks;
    private final Chime chime = new Chime();
    private StoreCatalog catalog;
    private @Nullable Throwable breakdown;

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
     * An opener for an engine that may work before it has met its source. It first repairs the views whose collations this
     * machine no longer orders as it did, since their state would not fit. A run does that along with its flow.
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
        this.settings = settings;
        closer.add(folder.lock()::close);
        CatalogFile file = folder.catalog();
        new StoreAccess(folder.path()).enforce(settings.notices());
        Disk.syncFolders(folder.path());
        RevisionStore revisions = new RevisionStore(folder.path());
        position = new SourcePositions(folder.path());
        commits = new CommitIndex(revisions);
        closer.add(commits::close);
        long durable = Math.max(commits.lastVersion(), folder.durableVersion(file.current()));
        storage = new Storage(folder.path(), settings.memoryBytes(), settings.checkpoints(), durable);
        closer.add(storage::close);
        commits.requireThrough(storage.versionAtOpen());
        catalog = file.at(storage.lastCommit().version());
        if (file.intention().isPresent() || !folder.lists(catalog)) {
            folder.record(catalog);
        }

        Surroundings surroundings = new Surroundings(storage, revisions, commits, settings);
        views = new Views(surroundings);
        closer.add(views::close);
        checkpoints = new Checkpoints(surroundings, views, () -> catalog);
        sinks = new SinkPositions(folder.path());
        collector = new Collector(this, surroundings, views, checkpoints, new Timeline(folder.path()));

        lifecycle = new Lifecycle(this, surroundings, views);
        ticks = new Ticks(surroundings, views, position);
        indexCommits();
        follow();
    }

    /** Where the default source puts its transactions. */
    public Ingest ingest() {
        return ingest(Commit.DEFAULT_SOURCE);
    }

    /** Each source has an open transaction of its own, and their versions take the order in which they commit. */
    public Ingest ingest(String source) {
        return Ingest.of(sourceContext(source));
    }

    public SourceContext sourceContext() {
        return sourceContext(Commit.DEFAULT_SOURCE);
    }

    public SourceContext sourceContext(String source) {
        Ingestion ingestion = ingestion(source);
        return new SourceParts(ingestion, ingestion, ingestion, ingestion.monitor());
    }

    Ingestion ingestion(String source) {
        return sources.computeIfAbsent(source, name -> {
            Ingestion ingestion = new Ingestion(this, name, storage, position, settings);
            closer.add(ingestion::close);
            ingestion.follow(catalog);
            return ingestion;
        });
    }

    /** By name, those of the sources that have been given an {@link #ingest}. Any thread may ask. */
    public Map<String, SourceMonitor> sourceMonitors() {
        Map<String, SourceMonitor> monitors = new TreeMap<>();
        sources.forEach((name, ingestion) -> monitors.put(name, ingestion.monitor()));
        return monitors;
    }

    /** Lets a group of users read the revisions, or with {@link StoreAccess#NOBODY} none. The store remembers it. */
    public void shareWith(String group) {
        // No file may be in the making while the rights change.
        checkpoints.await();
        catalog.viewsWithHistory().forEach(view -> views.history(view).awaitImage());
        new StoreAccess(folder.path()).shareWith(group);
    }

    public SinkPositions sinks() {
        return sinks;
    }

    /** Rings whenever readers may find something new. Any thread may use it. */
    public Chime chime() {
        return chime;
    }

    public Lifecycle lifecycle() {
        return lifecycle;
    }

    public Standing standing() {
        return new Standing(this, views, commits);
    }

    /** From now on the views measure their work. */
    public Watch watch() {
        return new Watch(this, views, storage);
    }

    /** The way of the transactions that {@link Ingestion} has logged since the last call. */
    void publish() {
        write(() -> {
            long previous = commits.lastVersion();
            storage.sync();
            position.save(storage.lastCommit());
            if (previous < storage.lastCommit().version()) {
                indexCommits();
                views.keepUp(previous, commits.lastVersion());
                chime.ring();
                if (!settings.interceptors().commits().isEmpty()) {
                    storage.commitsAfter(
                            previous, commit -> settings.interceptors().afterCommit(Commit.decode(commit)));
                }
                checkpoints.noteWork();
            }
            checkpoints.startIfDue();
        });
    }

    private void indexCommits() {
        storage.commitsAfter(commits.lastVersion(), commits::append);
        commits.flush();
    }

    /** Takes one bounded step of all that holds no source up, and says whether there was any: call it until there is none. */
    public boolean work() {
        boolean[] worked = {false};
        write(() -> {
            if (views.catchUpSome(commits.lastVersion())) {
                checkpoints.noteWork();
                chime.ring();
                worked[0] = true;
            }
            lifecycle.promoteSuccessors();
            if (sources.values().stream().allMatch(Ingestion::isBetweenTransactions)) {
                lifecycle.releaseTables();
            }
            if (checkpoints.isDue()) {
                publish();
            }
            worked[0] |= collector.step();
        });
        return worked[0];
    }

    /** Lets time pass for the views that read the clock. Call it now and then while there is no work. */
    public void tick() {
        write(() -> {
            if (sources.values().stream().allMatch(Ingestion::isBetweenTransactions) && ticks.logIfNeeded()) {
                publish();
            }
        });
    }

    /** Publishes all that is committed, and works until nothing is left. */
    public void settle() {
        publish();
        while (work()) {}
    }

    StoreCatalog catalog() {
        return catalog;
    }

    /** Makes another catalog durable, and goes by it. Any version that it names must be published. */
    void change(StoreCatalog next) {
        if (!next.equals(catalog)) {
            write(() -> adopt(next));
        }
    }

    boolean hasFailed(UUID view) {
        return views.find(view).filter(MaintainedView::hasFailed).isPresent();
    }

    /** Changes the catalog together with a version that has no transaction and changes no row. */
    void changeWithEmptyVersion(StoreCatalog next) {
        changeWithVersion(next, () -> ticks.log(storage.lastCommit().now()));
    }

    StoredCaveats caveats() {
        return new StoredCaveats(folder.path());
    }

    /** Changes the catalog and logs a version, both or neither. */
    void changeWithVersion(StoreCatalog next, Runnable logVersion) {
        write(() -> {
            long version = storage.lastCommit().version() + 1;
            new CatalogFile(catalog, Optional.of(new CatalogFile.Intention(version, next))).write(folder.path());
            logVersion.run();
            storage.sync();
            adopt(next);
        });
        publish();
    }

    private void adopt(StoreCatalog next) {
        folder.record(next);
        if (catalog.holdsMoreThan(next)) {
            checkpoints.noteWaste();
        }
        StoreCatalog previous = catalog;
        catalog = next;
        follow();
        chime.ring();
        previous.holdersMissingFrom(next)
                .forEach(view -> settings.interceptors().retired(view.name(), view.identity()));
        next.holdersMissingFrom(previous)
                .forEach(view -> settings.interceptors().activated(view.name(), view.identity()));
    }

    private void follow() {
        commits.journal().limitSegments(catalog.limits().segmentBytes());
        storage.limitLogSegments(catalog.limits().logSegmentBytes());
        views.follow(catalog);
        sources.values().forEach(ingestion -> ingestion.follow(catalog));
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

    /** Keeps the tables readable from a version on, until it is released. */
    public record Hold(long version, Runnable release) {}

    public Hold holdTables() {
        publish();
        return holdTablesFrom(commits.lastVersion());
    }

    /** Holds from the oldest version that is left, if that is later. */
    Hold holdTablesFrom(long version) {
        long held = Math.max(version, storage.horizon());
        return new Hold(held, checkpoints.hold(held));
    }

    /** Some rows of a table at a version that is held. */
    TablePage page(int table, long version, KeySpans keys) {
        // After a write that failed, the tables may hold part of a version.
        write(() -> {});
        return TablePage.of(storage, table, version, keys);
    }

    /**
     * Makes a folder in the scratch space a store of its own, which is this one as it is now and never changes. It takes
     * next to no time or room, because the two share their files. The caller deletes it.
     */
    public Path freeze() {
        publish();
        while (views.stream().anyMatch(MaintainedView::isReplaying) && work()) {}
        Path copy = Disk.attempt(storage.scratch(), () -> Files.createTempDirectory(storage.scratch(), "frozen"));
        try {
            RevisionStore revisions = new RevisionStore(copy);
            Disk.list(folder.path()).stream()
                    .filter(entry -> folder.isData(entry) && Files.isRegularFile(entry))
                    .forEach(document -> Disk.linkInto(copy, document));
            storage.freezeInto(copy);
            commits.freezeInto(revisions);
            revisions.list(catalog.listings());
            catalog.viewsWithHistory().forEach(view -> views.history(view).freezeInto(revisions, view.identity()));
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
            if (breakdown == null && !closer.isClosed()) {
                publish();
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
