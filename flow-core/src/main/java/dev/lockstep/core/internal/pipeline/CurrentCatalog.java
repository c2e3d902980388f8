package dev.lockstep.core.internal.pipeline;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredCaveats;
import dev.lockstep.core.internal.hooks.Interceptors;
import dev.lockstep.core.internal.store.CatalogFile;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.internal.view.ViewContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Owns the catalog by which the engine runs. Each change is made durable first, and then passed on to those who follow it. */
public final class CurrentCatalog {
    private final StoreFolder folder;
    private final ViewContext store;
    private final Pipeline pipeline;
    private final Checkpoints checkpoints;
    private final Ticks ticks;
    private final List<Consumer<StoreCatalog>> followers = new ArrayList<>();
    private StoreCatalog catalog;

    public CurrentCatalog(
            StoreFolder folder,
            StoreCatalog catalog,
            ViewContext store,
            Pipeline pipeline,
            Checkpoints checkpoints,
            Ticks ticks) {
        this.folder = folder;
        this.catalog = catalog;
        this.store = store;
        this.pipeline = pipeline;
        this.checkpoints = checkpoints;
        this.ticks = ticks;
        addFollower(this::applyLimits);
        addFollower(checkpoints::follow);
    }

    /** Gives a follower the catalog now, and again after each change. */
    public void addFollower(Consumer<StoreCatalog> follower) {
        followers.add(follower);
        follower.accept(catalog);
    }

    public StoreCatalog get() {
        return catalog;
    }

    /** The caveats lie in a file of their own beside the catalog. */
    public StoredCaveats caveats() {
        return new StoredCaveats(folder.path());
    }

    /** Replaces the catalog. Any version that the new one names must be published. */
    public void change(StoreCatalog next) {
        if (!next.equals(catalog)) {
            pipeline.guard().run(() -> adopt(next));
        }
    }

    /** Replaces the catalog together with a version that has no transaction and changes no row. */
    public void changeWithEmptyVersion(StoreCatalog next) {
        changeWithVersion(next, () -> ticks.log(store.storage().lastCommit().now()));
    }

    /** Replaces the catalog and logs a version. After a crash the store has both or neither; see {@link CatalogFile}. */
    public void changeWithVersion(StoreCatalog next, Runnable logVersion) {
        pipeline.guard().run(() -> {
            long version = store.storage().lastCommit().version() + 1;
            new CatalogFile(catalog, Optional.of(new CatalogFile.Intention(version, next))).write(folder.path());
            logVersion.run();
            store.storage().sync();
            adopt(next);
        });
        pipeline.publish();
    }

    private void adopt(StoreCatalog next) {
        folder.record(next);
        if (catalog.holdsMoreThan(next)) {
            checkpoints.noteWaste();
        }
        StoreCatalog previous = catalog;
        catalog = next;
        followers.forEach(follower -> follower.accept(next));
        pipeline.publishSignal().signal();
        Interceptors interceptors = store.settings().interceptors();
        previous.holdersMissingFrom(next).forEach(view -> interceptors.retired(view.name(), view.identity()));
        next.holdersMissingFrom(previous).forEach(view -> interceptors.activated(view.name(), view.identity()));
    }

    private void applyLimits(StoreCatalog current) {
        store.commits().journal().limitSegments(current.limits().segmentBytes());
        store.storage().limitLogSegments(current.limits().logSegmentBytes());
    }
}
