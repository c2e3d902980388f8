package dev.lockstep.revisions;

import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.revisions.internal.FileViewReader;
import dev.lockstep.revisions.internal.FolderWatch;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.ViewDescriptor;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Reads a store or a backup, also while an engine writes to it. It holds nothing open, and any thread may use it.
 *
 * <pre>{@code
 * try (RelationalRevision revenue = StoreReader.open(Path.of(".lockstep")).newest("revenue")) {
 *     revenue.rows().forEach(System.out::println);
 * }
 * }</pre>
 */
public final class StoreReader {
    private final RevisionStore store;
    private final Path scratch = Path.of(System.getProperty("java.io.tmpdir"));

    private StoreReader(Path folder) {
        this.store = new RevisionStore(folder);
    }

    /** The folder need not hold a store yet. */
    public static StoreReader open(Path folder) {
        return new StoreReader(folder);
    }

    /** The names of the views that are not retired. */
    public List<String> views() {
        return store.views().stream()
                .filter(view -> view.listing().role() == Listing.Role.HOLDER)
                .map(view -> view.descriptor().name())
                .toList();
    }

    public RelationalRevision newest(String view) {
        PublishedView published = store.view(view);
        return published.revision(published.lastRevision(), scratch);
    }

    public RelationalRevision revision(String view, long revision) {
        return store.view(view).revision(revision, scratch);
    }

    /** A revision of one {@link dev.lockstep.format.Manifest#identity}, which may be one from before a rebuild. */
    public RelationalRevision revision(String view, UUID identity, long revision) {
        return store.view(view, identity).revision(revision, scratch);
    }

    /** The revision that was the newest at a time, by the source's clock, even if the view was rebuilt since. A store of several sources is refused. */
    public RelationalRevision asOf(String view, Instant time) {
        PublishedView published = store.viewAsOf(view, time);
        return published.revision(published.revisionAsOf(time), scratch);
    }

    /** The view's revision at a {@link dev.lockstep.format.Manifest#version}, so that it agrees with other views at that version. */
    public RelationalRevision atVersion(String view, long version) {
        PublishedView published = store.view(view);
        published.lastRevision();
        return published.revision(published.revisionOf(version), scratch);
    }

    /** The newest version that all these views have published. Refuses views that have none in common. */
    public long commonVersion(String... views) {
        long newest = Long.MAX_VALUE;
        long oldest = 0;
        List<ViewDescriptor> descriptors = new ArrayList<>();
        for (String view : views) {
            PublishedView published = store.view(view);
            long last = published.lastRevision();
            descriptors.add(published.descriptor());
            newest = Math.min(newest, published.descriptor().versionOf(last));
            oldest = Math.max(
                    oldest, published.descriptor().versionOf(published.listing().oldest()));
        }
        // Stepping back out of one view's repair can lead into another's.
        for (long before = 0; before != newest; ) {
            before = newest;
            for (ViewDescriptor view : descriptors) {
                newest = view.versionOf(view.revisionAt(newest));
            }
        }
        if (views.length == 0 || newest < oldest) {
            throw ErrorCode.REVISION_UNKNOWN.error("the views " + List.of(views) + " have no version in common");
        }
        return newest;
    }

    /** Follows a view, which need not exist yet. The operating system wakes the reader when the view moves. */
    public ViewReader reader(String view) {
        return new FileViewReader(store, view, scratch, new FolderWatch());
    }
}
