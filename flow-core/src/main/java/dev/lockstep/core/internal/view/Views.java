package dev.lockstep.core.internal.view;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.revisions.internal.ViewHistory;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The open views of an engine, each after those that it reads. They follow the catalog. */
public final class Views implements Iterable<MaintainedView>, AutoCloseable {
    /** A backlog is published at least this often. */
    private static final long VERSIONS_PER_BATCH = 1 << 15;

    private static final long LOG_BYTES_PER_ROW = 256;

    private final ViewContext engine;
    private final Map<UUID, MaintainedView> open = new LinkedHashMap<>();
    private final FormerViews formers;
    private boolean areMetered;

    public Views(ViewContext engine) {
        this.engine = engine;
        this.formers = new FormerViews(engine);
    }

    /** Of a live view or of a former identity. */
    public ViewHistory history(StoredView view) {
        return view.isLive() ? get(view.identity()).history() : formers.history(view);
    }

    /** Opens the views that are new, and closes those that are gone. */
    public void follow(StoreCatalog catalog) {
        Set<UUID> live = catalog.liveViews().stream().map(StoredView::identity).collect(Collectors.toSet());
        for (UUID identity : List.copyOf(open.keySet())) {
            if (!live.contains(identity)) {
                requireNonNull(open.remove(identity)).close();
            }
        }
        formers.follow(catalog);
        for (StoredView stored : catalog.liveViews()) {
            if (!open.containsKey(stored.identity())) {
                List<MaintainedView> parents =
                        stored.parents().stream().map(this::get).toList();
                open.put(stored.identity(), new MaintainedView(stored, catalog.limits(), parents, engine));
                get(stored.identity()).recover();
                if (areMetered) {
                    get(stored.identity()).startMetering();
                }
            }
            get(stored.identity()).follow(stored, catalog.limits());
        }
    }

    /** Measures every view's work from now on, also that of later ones. */
    public void startMetering() {
        if (!areMetered) {
            areMetered = true;
            open.values().forEach(MaintainedView::startMetering);
        }
    }

    public MaintainedView get(UUID identity) {
        return requireNonNull(open.get(identity));
    }

    public Optional<MaintainedView> find(UUID identity) {
        return Optional.ofNullable(open.get(identity));
    }

    public Stream<MaintainedView> stream() {
        return open.values().stream();
    }

    @Override
    public Iterator<MaintainedView> iterator() {
        return open.values().iterator();
    }

    /**
     * Takes the views that were up to date through the new versions. Views that lag are left to {@link #catchUpSome},
     * so they delay nobody.
     */
    public void keepUp(long previous, long published) {
        for (MaintainedView view : open.values()) {
            while (view.hasReached(previous) && !view.isRepairing() && view.hasWork(published)) {
                view.step(published, version -> version + VERSIONS_PER_BATCH);
            }
        }
    }

    /** Gives one step to each view that is behind, and says whether there was any. */
    public boolean catchUpSome(long published) {
        long stepSize = engine.settings().stepSize();
        boolean worked = false;
        for (MaintainedView view : open.values()) {
            if (view.hasWork(published)) {
                view.step(
                        published,
                        version -> engine.storage()
                                .versionWithin(
                                        version,
                                        Math.min(published, version + stepSize),
                                        LOG_BYTES_PER_ROW * stepSize));
                worked = true;
            }
        }
        return worked;
    }

    public void prepareCheckpoint() {
        open.values().forEach(MaintainedView::prepareCheckpoint);
    }

    public void checkpointIsDurable() {
        open.values().forEach(MaintainedView::checkpointIsDurable);
    }

    /** The owners whose state is still needed. */
    public Set<Integer> owners() {
        Set<Integer> owners = new HashSet<>();
        for (MaintainedView view : open.values()) {
            if (!view.hasFailed()) {
                owners.add(view.owners().operators());
            }
            if (view.isBackfilling()) {
                owners.add(view.owners().result());
            }
        }
        return owners;
    }

    @Override
    public void close() {
        Closer closer = new Closer();
        open.values().forEach(view -> closer.add(view::close));
        closer.add(formers::close);
        closer.close();
    }
}
