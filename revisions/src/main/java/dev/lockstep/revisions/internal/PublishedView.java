package dev.lockstep.revisions.internal;

import dev.lockstep.format.Repair;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.delivery.ViewManifest;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.row.KeySpans;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * One identity of a view, as readers see it. Each call looks at the files anew, so it follows a running engine. Once
 * the view is retired or rebuilt, reading it fails and says so. To read an identity that a rebuild has replaced, open
 * it as a former identity.
 */
public final class PublishedView {
    /** A new image can replace the one that a read has just chosen, but not again and again. */
    private static final int OPEN_ATTEMPTS = 3;

    private final RevisionStore store;
    private final ViewFiles files;
    private Listing listing;

    PublishedView(RevisionStore store, Listing listing) {
        this.store = store;
        this.listing = listing;
        this.files = store.files(listing.view().identity());
    }

    /** As of the last read. */
    public Listing listing() {
        return listing;
    }

    public ViewDescriptor descriptor() {
        return listing.view();
    }

    ViewFiles files() {
        return files;
    }

    /** The folders that change when the view publishes a revision, or its name goes to another. */
    public List<Path> folders() {
        return List.of(store.viewsFolder(), files.folder());
    }

    public Head head() {
        return HeadFile.read(files.head()).orElseThrow(() -> Disk.damaged(files.head(), "it has no valid slot"));
    }

    /** The error that stopped the view. Once it is there, the head moves no more. */
    public Optional<LockstepException> failure() {
        return files.readFailure();
    }

    public ViewState state() {
        return listing.role() == Listing.Role.RETIRED
                ? ViewState.RETIRED
                : listing.state(failure().isPresent(), this::head);
    }

    /** The newest revision. Fails if there is none yet. */
    public long lastRevision() {
        return currentHead().revision();
    }

    /** The revision that was the newest at a time of the source's. */
    public long revisionAsOf(Instant time) {
        Head head = currentHead();
        long oldest = listing.oldest();
        ViewDescriptor view = descriptor();
        long shown = view.versionOf(head.revision());
        // The last rows of a view that waits for a repair are not those of any later time.
        boolean waits = listing.role() != Listing.Role.FORMER
                && view.repairSkipping(shown + 1).isPresent()
                && failure().isEmpty()
                && store.indexedVersion() > shown;
        OptionalLong version = open(
                oldest,
                () -> store.lastVersionWhere(
                        view.versionOf(oldest),
                        waits ? shown + 1 : shown,
                        commit -> !timeOf(commit).isAfter(time)));
        if (version.isPresent()) {
            return revisionOf(version.getAsLong());
        }
        throw oldest > 0
                ? gone("the revision of that time is gone")
                : ErrorCode.REVISION_UNKNOWN
                        .error("the view's first revision is later than that")
                        .with(Fact.VIEW, view.name());
    }

    /** The revision at a version. Refuses a version that a repair stands for. Read the head first. */
    public long revisionOf(long version) {
        Optional<Repair> repair = descriptor().repairSkipping(version);
        if (repair.isPresent()) {
            throw ErrorCode.VERSION_SKIPPED
                    .error("the view has no revision at version " + version + ", because "
                            + repair.get().cause())
                    .with(Fact.VIEW, descriptor().name())
                    .with(Fact.REVISION, descriptor().revisionAt(version) + 1);
        }
        return descriptor().revisionAt(version);
    }

    /** Why the view is, or will be, repaired after its newest revision. */
    public Optional<Repair> pendingRepair() {
        return listing.pendingRepair(head());
    }

    /** A commit's time, where that can be searched for. */
    public static Instant timeOf(Commit commit) {
        if (commit.positions().size() > 1) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "with several sources, commit times do not rise with the revisions; ask for a revision or a version");
        }
        return commit.time();
    }

    /** All rows of a revision as insertions, in order. What does not fit in memory is sorted in {@code scratch}. */
    public Changes rows(long revision, Path scratch) {
        Head head = headThrough(revision);
        return open(revision, () -> new RevisionRows(files, descriptor(), revision, head.totals(), scratch));
    }

    /** Those of these rows that have certain keys. */
    public Changes rows(long revision, KeySpans keys, Path scratch) {
        if (keys.isAll()) {
            return rows(revision, scratch);
        }
        Head head = headThrough(revision);
        return open(revision, () -> KeyRangeRows.open(files, descriptor(), revision, head.totals(), keys, scratch));
    }

    /** A revision with its manifest, read whole and checked. */
    public VerifiedRevision revision(long revision, Path scratch) {
        Head head = headThrough(revision);
        return open(revision, () -> {
            try (DeltaReader reader = new DeltaReader(this, store.commits(), head, revision, scratch)) {
                reader.nextRevision();
                ChangeBuffer rows = ChangeBuffer.of(reader, scratch);
                try {
                    return new VerifiedRevision(
                            new ViewManifest(descriptor().name(), reader.manifest(), ""),
                            new SchemaColumns(descriptor().schemaAt(revision)),
                            rows);
                } catch (RuntimeException e) {
                    rows.close();
                    throw e;
                }
            }
        });
    }

    /** The deltas from the oldest revision on, which comes as all of its rows, inserted. */
    public DeltaReader deltas(Path scratch) {
        Head head = currentHead();
        long oldest = listing.oldest();
        return open(
                oldest,
                () -> oldest == 0
                        ? new DeltaReader(this, store.commits(), head, Journal.NONE, null)
                        : new DeltaReader(this, store.commits(), head, oldest, scratch));
    }

    public DeltaReader deltasAfter(long revision) {
        Head head = headThrough(revision);
        return open(revision, () -> new DeltaReader(this, store.commits(), head, revision, null));
    }

    private <T> T open(long revision, Supplier<T> read) {
        for (int attempt = 1; ; attempt++) {
            try {
                return read.get();
            } catch (LockstepException e) {
                LockstepException explained = explain(e, revision);
                if (attempt == OPEN_ATTEMPTS || !explained.equals(e)) {
                    throw explained;
                }
            }
        }
    }

    /** The error to report for a failed read. A missing file is no damage if retention or a rebuild has removed it. */
    LockstepException explain(LockstepException fault, long revision) {
        requireListed();
        return Math.max(revision, 0) < listing.oldest()
                ? gone(revision)
                : fault.with(Fact.VIEW, descriptor().name());
    }

    /**
     * The head of a view that is still listed. The listing is read after the head, because a view's files outlast its
     * listing, and its basis is listed before its first revision is written.
     */
    Head currentHead() {
        Head head;
        try {
            head = head();
        } catch (LockstepException e) {
            throw explain(e, Long.MAX_VALUE);
        }
        Optional<LockstepException> failure = head.exists() ? Optional.empty() : failure();
        requireListed();
        if (!head.exists()) {
            throw failure.orElseGet(() -> ErrorCode.VIEW_NOT_READY
                    .error("the view has no revision yet")
                    .with(Fact.VIEW, descriptor().name()));
        }
        // The engine may have run far ahead between the two looks.
        return head.revision() < listing.oldest() ? laterHead(head) : head;
    }

    private Head laterHead(Head earlier) {
        Head later = head();
        if (later.revision() <= earlier.revision()) {
            throw explain(Disk.damaged(files.head(), "it is behind the oldest revision"), Long.MAX_VALUE);
        }
        return currentHead();
    }

    /** Reads the listing again, and refuses a view that has been rebuilt or retired. */
    void requireListed() {
        List<Listing> namesakes = store.all().stream()
                .map(PublishedView::listing)
                .filter(other -> other.view().name().equals(descriptor().name()))
                .toList();
        if (namesakes.stream().allMatch(other -> other.role() == Listing.Role.RETIRED)) {
            throw RevisionStore.retired(descriptor().name());
        }
        listing = namesakes.stream()
                .filter(other -> other.hasIdentity(descriptor().identity()))
                .filter(other -> other.role() != Listing.Role.FORMER || listing.role() == Listing.Role.FORMER)
                .findAny()
                .orElseThrow(() -> reset(descriptor().identity()));
    }

    /** Refuses a position that was taken in another identity of the view. */
    public void requireIdentity(UUID identity) {
        if (!identity.equals(descriptor().identity())) {
            throw reset(identity);
        }
    }

    /** Refuses to go on from a revision that may have been one of another identity's. */
    public void requireNeverRebuilt() {
        if (listing.rebuilt()) {
            throw ErrorCode.VIEW_RESET
                    .error("the view has been rebuilt and numbers its revisions anew, so give the identity with one")
                    .with(Fact.VIEW, descriptor().name());
        }
    }

    /** Refuses to wait for more revisions of a former identity, which will get none. */
    public void requireNotFormer() {
        if (listing.role() == Listing.Role.FORMER) {
            throw reset(descriptor().identity());
        }
    }

    private LockstepException reset(UUID identity) {
        return ErrorCode.VIEW_RESET
                .error("the name no longer stands for the view " + identity)
                .with(Fact.VIEW, descriptor().name());
    }

    /** Refuses a revision that does not exist, or no longer does. */
    Head headThrough(long revision) {
        Head head = currentHead();
        if (revision < 0 || revision > head.revision()) {
            throw ErrorCode.REVISION_UNKNOWN
                    .error("the view has revisions " + listing.oldest() + " to " + head.revision())
                    .with(Fact.VIEW, descriptor().name())
                    .with(Fact.REVISION, revision)
                    .with(Fact.LIMIT, head.revision());
        }
        if (revision < listing.oldest()) {
            throw gone(revision);
        }
        return head;
    }

    public void requireRevision(long revision) {
        headThrough(revision);
    }

    private LockstepException gone(long revision) {
        return gone("revision " + Math.max(revision, 0) + " is gone").with(Fact.REVISION, Math.max(revision, 0));
    }

    private LockstepException gone(String what) {
        return ErrorCode.REVISION_GONE
                .error(what + ", and the oldest left is " + listing.oldest())
                .with(Fact.VIEW, descriptor().name())
                .with(Fact.OLDEST, listing.oldest());
    }
}
