package dev.lockstep.core.internal.retention;

import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.catalog.UnreadColumns;
import dev.lockstep.core.internal.pipeline.Checkpoints;
import dev.lockstep.core.internal.pipeline.CurrentCatalog;
import dev.lockstep.core.internal.pipeline.PublishSignal;
import dev.lockstep.core.internal.store.SinkPositions;
import dev.lockstep.core.internal.store.VersionTimes;
import dev.lockstep.core.internal.view.MaintainedView;
import dev.lockstep.core.internal.view.ViewContext;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.revisions.internal.HistoryFileSize;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.revisions.internal.ViewHistory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/**
 * Applies retention. Each pass moves each view's oldest revision, tells readers, and only then lists the files that nobody
 * needs any more. Those are deleted a few at a time.
 */
public final class Collector {
    private static final int FILES_PER_STEP = 16;
    private static final int PERIODS_PER_AGE = 16;
    private static final Duration SHORTEST_PERIOD = Duration.ofMillis(100);

    private final CurrentCatalog catalog;
    private final SinkPositions sinks;
    private final PublishSignal readers;
    private final ViewContext store;
    private final Views views;
    private final Checkpoints checkpoints;
    private final VersionTimes timeline;
    private final Deque<Path> garbage = new ArrayDeque<>();
    private Instant due = Instant.MIN;

    public Collector(
            ViewContext store,
            Views views,
            CurrentCatalog catalog,
            Checkpoints checkpoints,
            SinkPositions sinks,
            VersionTimes timeline,
            PublishSignal readers) {
        this.catalog = catalog;
        this.sinks = sinks;
        this.readers = readers;
        this.store = store;
        this.views = views;
        this.checkpoints = checkpoints;
        this.timeline = timeline;
    }

    /** Does a bounded amount of work, and says whether there was any. */
    public boolean step() {
        if (garbage.isEmpty()
                && (checkpoints.takeCompleted()
                        || !store.settings().clock().instant().isBefore(due))) {
            findGarbage();
        }
        boolean deletes = !garbage.isEmpty();
        for (int files = 0; files < FILES_PER_STEP && !garbage.isEmpty(); files++) {
            deleteSome(garbage.pop());
        }
        return deletes || store.storage().sweepSome();
    }

    private void deleteSome(Path path) {
        List<Path> contents = Files.isDirectory(path) ? Disk.list(path) : List.of();
        if (contents.isEmpty()) {
            Disk.delete(path);
        } else {
            garbage.push(path);
            contents.forEach(garbage::push);
        }
    }

    /** Deletes all that can go now. The images that one pass starts let the next one collect more. */
    public void finish() {
        for (int passes = 0; passes < 2; passes++) {
            withHistory().forEach(view -> views.history(view).awaitImage());
            findGarbage();
            while (!garbage.isEmpty()) {
                deleteSome(garbage.pop());
            }
        }
    }

    private void findGarbage() {
        Limits limits = catalog.get().limits();
        Instant now = store.settings().clock().instant();
        due = now.plus(limits.ageOver(PERIODS_PER_AGE, SHORTEST_PERIOD, Duration.ofMinutes(1)));
        if (timeline.note(
                store.commits().lastVersion(),
                now,
                limits.ageOver(PERIODS_PER_AGE, SHORTEST_PERIOD, Duration.ofDays(1)))) {
            // Files are deleted whole, so each period gets new ones. Otherwise old revisions would outlive the
            // retention age.
            store.commits().journal().seal();
            views.forEach(view -> view.history().journal().seal());
        }
        views.forEach(view -> failIfTooFarBehind(view, limits.maxLagBytes()));
        sinks.sinks().forEach(this::forgetIfTooFarBehind);
        sinks.save();
        long floorBySize = floorBySize(limits.retainBytes());
        Instant expiry = now.minus(limits.retainAge());
        long floor = Math.max(timeline.versionAt(expiry), floorBySize);
        StoreCatalog next = UnreadColumns.purged(catalog.get(), checkpoints.purgedVersion())
                .mapViews(view -> view.withOldest(oldestRevision(views.get(view.identity()), floor)))
                .mapViews(view -> view.with(views.history(view).withoutSpentSchemas(view.listing())));
        for (StoredView former : next.formerViews()) {
            next = hasExpired(former, expiry, floorBySize)
                    ? next.without(former::equals)
                    : next.with(former.withOldest(oldestRevision(former, floor)));
        }
        catalog.change(next);
        garbage.clear();
        garbage.addAll(store.storage().spentLog());
        garbage.addAll(unneededCommits());
        withHistory()
                .forEach(view -> garbage.addAll(
                        views.history(view).spentBefore(view.listing().oldest())));
        garbage.addAll(store.revisions()
                .foldersBesides(withHistory().stream().map(StoredView::identity).toList()));
    }

    private List<StoredView> withHistory() {
        return catalog.get().viewsWithHistory();
    }

    /** A former identity's last revision counts as superseded when its successor took the name. */
    private boolean hasExpired(StoredView former, Instant expiry, long floorBySize) {
        Listing.Takeover takeover = former.listing().takeover().orElseThrow();
        return !views.history(former).head().exists()
                || (former.listing().pins().isEmpty()
                        && (!takeover.storeTime().isAfter(expiry) || takeover.version() <= floorBySize));
    }

    private long oldestRevision(StoredView former, long floor) {
        Listing listing = former.listing();
        long revision = Math.min(
                listing.view().revisionAt(floor), views.history(former).head().revision());
        return Math.max(listing.oldest(), listing.pins().values().stream().reduce(revision, Math::min));
    }

    private void failIfTooFarBehind(MaintainedView view, long maxBytes) {
        if (view.neededVersion() < store.commits().lastVersion()
                && (view.seenVersion() == 0 || view.hasReached(view.seenVersion()))) {
            long bytes = store.storage().logBytesAfter(view.neededVersion());
            if (bytes > maxBytes) {
                view.fail(ErrorCode.BUDGET_EXCEEDED
                        .error("the view is further behind than the log is kept for it")
                        .with(Fact.LIMIT, maxBytes + " bytes")
                        .with(Fact.NEED, bytes + " bytes"));
                checkpoints.noteWaste();
                readers.signal();
            }
        }
    }

    private void forgetIfTooFarBehind(String sink) {
        if (!views.stream().allMatch(view -> isWithinLimit(sink, view)) && sinks.forget(sink)) {
            store.settings()
                    .notices()
                    .warn("History is no longer kept for the sink " + sink + ", which is away and past --max-lag.");
        }
    }

    private boolean isWithinLimit(String sink, MaintainedView view) {
        Listing listing = view.stored().listing();
        long taken =
                Math.max(listing.oldest(), sinks.revision(sink, view.stored().identity()));
        return view.history().fileSizes(listing.withOldest(taken)).stream()
                        .mapToLong(HistoryFileSize::bytes)
                        .sum()
                <= catalog.get().limits().maxLagBytes();
    }

    /** The version up to which history must go, so that the rest fits into so many bytes, or 0. */
    private long floorBySize(long bytes) {
        List<HistoryFileSize> fileSizes = new ArrayList<>(store.commits().fileSizes());
        for (StoredView view : withHistory()) {
            ViewHistory history = views.history(view);
            fileSizes.addAll(history.fileSizes(view.listing()));
            // A live view's current rows do not count towards the limit on history, but a former identity's do.
            view.listing()
                    .takeover()
                    .ifPresent(end ->
                            fileSizes.add(new HistoryFileSize(end.version() + 1, history.baseBytes(view.listing()))));
        }
        fileSizes.sort(Comparator.comparingLong(HistoryFileSize::version).reversed());
        long left = bytes;
        for (HistoryFileSize fileSize : fileSizes) {
            left -= fileSize.bytes();
            if (left < 0) {
                return fileSize.version() - 1;
            }
        }
        return 0;
    }

    /** Retention spares what a restart would replay, what is pinned, and what a child or a sink has yet to read. */
    private long oldestRevision(MaintainedView view, long floor) {
        Listing listing = view.stored().listing();
        long version = Math.min(floor, Math.min(view.shownVersion(), view.durableVersion()));
        for (MaintainedView child : views) {
            version = child.parents().contains(view) ? Math.min(version, child.durablyNeededVersion()) : version;
        }
        long revision = listing.pins().values().stream().reduce(listing.view().revisionAt(version), Math::min);
        for (String sink : sinks.sinks()) {
            revision = isWithinLimit(sink, view)
                    ? Math.min(revision, sinks.revision(sink, view.stored().identity()))
                    : revision;
        }
        return Math.max(listing.oldest(), revision);
    }

    /** A failed view or a former identity needs only the commits of its own revisions, so the index can have holes. */
    private List<Path> unneededCommits() {
        long needed = Math.min(store.storage().checkpointVersion(), checkpoints.oldestHeld());
        return store.commits().journal().closedSegments().stream()
                .filter(segment ->
                        segment.last() < needed && withHistory().stream().noneMatch(view -> needs(view, segment)))
                .map(Journal.Segment::path)
                .toList();
    }

    private boolean needs(StoredView view, Journal.Segment commits) {
        ViewDescriptor descriptor = view.descriptor();
        boolean goesOn = view.isLive() && !views.get(view.identity()).hasFailed();
        return descriptor.hasBasis()
                && commits.last() >= descriptor.versionOf(view.listing().oldest())
                && (goesOn
                        || commits.first()
                                <= descriptor.versionOf(
                                        views.history(view).head().revision()));
    }
}
