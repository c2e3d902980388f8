package dev.lockstep.revisions.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Tally;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.file.JournalWriter;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ErrorCodec;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The one writer of a view's files. Deltas are appended first, and become visible together when the head moves.
 *
 * <p>After a restart the engine goes back to its checkpoint and gives the same deltas again. Those that are on file are
 * not written twice, but their chain digest must come out as it stands there.
 */
public final class RevisionWriter implements AutoCloseable {
    private final ViewDescriptor descriptor;
    private final ViewFiles files;
    private final JournalWriter deltas;
    private final ImageSchedule images;
    /** What the totals must be after certain revisions that survived. */
    private final NavigableMap<Long, Totals> expected = new TreeMap<>();

    private @Nullable HeadFile headFile;
    private Head head;
    private Totals totals;
    private boolean failed;

    /** Goes on from the totals that the engine's checkpoint holds. */
    public RevisionWriter(PublishedView view, Totals checkpointed, ImageSchedule images) {
        Optional<LockstepException> failure = view.failure();
        this.descriptor = view.descriptor();
        this.files = view.files();
        this.images = images;
        this.totals = checkpointed;
        this.failed = failure.isPresent();
        this.head = HeadFile.read(files.head()).orElse(Head.NONE);
        // Damage in a failed view's files is for its readers to report. It must not stop the other views.
        this.deltas = JournalWriter.recover(files.deltas(), failed ? Journal.NONE : checkpointed.lastChanged());
        if (failed && !head.exists() && deltas.last() != Journal.NONE) {
            head = new Head(
                    Long.parseLong(requireNonNull(failure.get().facts().get(Fact.REVISION))) - 1, lastStoredTotals());
            sync();
        }
        if (deltas.last() > checkpointed.lastChanged()) {
            expected.put(deltas.last(), lastStoredTotals());
        }
        if (head.exists() && head.totals().lastChanged() >= checkpointed.lastChanged()) {
            expected.put(head.revision(), head.totals());
        }
    }

    private Totals lastStoredTotals() {
        try (StoredDeltas last = new StoredDeltas(files.deltas(), deltas.last() - 1)) {
            last.nextDelta(deltas.last());
            return last.finish();
        }
    }

    /** The newest visible revision. */
    public Head head() {
        return head;
    }

    /** The totals after the last delta given. */
    public Totals totals() {
        return totals;
    }

    /** Adds a revision's delta. Revisions that are left out changed nothing, and one that comes again is passed over. */
    public void append(long revision, Changes changes) {
        Change change = changes.next();
        if ((change == null && revision > 0) || revision <= totals.lastChanged()) {
            return;
        }
        checkReplayThrough(revision - 1);
        boolean isNew = revision > deltas.last();
        if (isNew) {
            StoredDeltas.begin(deltas, revision, totals);
        }
        Tally tally = new Tally();
        for (; change != null; change = changes.next()) {
            tally.add(change);
            if (isNew) {
                change.write(deltas.record());
            }
        }
        totals = tally.applyTo(totals, revision);
        if (isNew) {
            StoredDeltas.end(deltas, totals);
        }
    }

    /** Makes every revision up to this one visible. Its version must be durable and in the commit index. */
    public void publishThrough(long revision) {
        checkReplayThrough(revision);
        deltas.flush();
        if (revision <= head.revision() || revision < totals.lastChanged()) {
            return;
        }
        head = new Head(revision, totals);
        if (headFile == null) {
            headFile = new HeadFile(files.head(), head);
        } else {
            headFile.write(head);
        }
        images.published(totals, deltas.appendedBytes());
    }

    private void checkReplayThrough(long revision) {
        while (!expected.isEmpty() && expected.firstKey() <= revision) {
            if (!expected.pollFirstEntry().getValue().equals(totals)) {
                throw ErrorCode.REPLAY_DIVERGED.error("replaying the log gave other revisions than those published");
            }
        }
    }

    /** The visible changes in the versions after {@code after}, up to and with {@code through}, for another view. */
    public VersionedChanges changes(long after, long through) {
        StoredDeltas stored = new StoredDeltas(files.deltas(), deltas.readAfter(descriptor.revisionAt(after)));
        long known = Math.min(head.totals().lastChanged(), descriptor.revisionAt(through));
        return new VersionedChanges() {
            @Override
            public @Nullable Change next() {
                Change change = stored.next();
                while (change == null && stored.nextDelta(known)) {
                    change = stored.next();
                }
                return version() <= through ? change : null;
            }

            @Override
            public long version() {
                return descriptor.versionOf(stored.revision());
            }

            @Override
            public void close() {
                stored.close();
            }
        };
    }

    /** Records, durably, the error that keeps the view from the revision after its head. */
    public void fail(LockstepException error) {
        sync();
        files.failure().write(ErrorCodec.write(error, new ByteSink()));
        failed = true;
    }

    public boolean hasFailed() {
        return failed;
    }

    public void sync() {
        deltas.sync();
        if (headFile == null && head.exists()) {
            headFile = new HeadFile(files.head(), head);
        } else if (headFile != null) {
            headFile.sync();
        }
    }

    @Override
    public void close() {
        images.close();
        deltas.close();
        if (headFile != null) {
            headFile.close();
        }
    }
}
