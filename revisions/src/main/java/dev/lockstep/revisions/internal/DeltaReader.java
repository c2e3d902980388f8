package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.Manifest;
import dev.lockstep.format.internal.delta.Tally;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.file.JournalReader;
import org.jspecify.annotations.Nullable;

/**
 * Reads every revision of a view in order, as its changes and then its manifest, and goes on as more are published.
 * Each delta is checked against its totals before its manifest is given.
 */
public final class DeltaReader implements Changes {
    private final PublishedView view;
    private final ViewFiles files;
    private final StoredDeltas stored;
    private final JournalReader commits;
    private Head head;
    private long revision;
    private Totals totals = Totals.NONE;
    private Tally tally = new Tally();
    private long changes;

    DeltaReader(PublishedView view, ViewFiles files, Journal commitIndex, long after) {
        this.view = view;
        this.files = files;
        this.head = view.head();
        this.revision = after;
        if (after >= 0) {
            try (Image image = Image.open(files, Image.newestThrough(files, after))) {
                totals = image.totals();
            }
        }
        this.commits = commitIndex.readAfter(view.descriptor().versionOf(after));
        this.stored = new StoredDeltas(files.deltas(), totals.lastChanged());
    }

    /** Moves to the next revision, if it is published. The last one's manifest must have been taken. */
    public boolean nextRevision() {
        if (revision >= head.revision()) {
            head = view.head();
            if (revision >= head.revision()) {
                return false;
            }
        }
        revision++;
        tally = new Tally();
        changes = 0;
        while (stored.revision() < revision) {
            if (stored.revision() > totals.lastChanged()) {
                totals = stored.finish();
            }
            if (!stored.nextDelta(head.totals().lastChanged())) {
                break;
            }
        }
        return true;
    }

    public long revision() {
        return revision;
    }

    /** Whether this is revision 0 or changes something. */
    public boolean hasStoredDelta() {
        return stored.revision() == revision;
    }

    /** The next change of this revision. */
    @Override
    public @Nullable Change next() {
        Change change = hasStoredDelta() ? stored.next() : null;
        if (change != null) {
            tally.add(change);
            changes += change.copies();
        }
        return change;
    }

    /** Ends this revision, whose changes must all have been read. */
    public Manifest manifest() {
        if (hasStoredDelta()) {
            totals = tally.applyTo(totals, revision);
            if (!totals.equals(stored.finish())) {
                throw Disk.damaged(files.folder(), "a delta does not match its digests")
                        .with(Fact.REVISION, revision);
            }
        }
        ViewDescriptor descriptor = view.descriptor();
        Commit commit = CommitIndex.next(commits, descriptor.versionOf(head.revision()));
        return new Manifest(descriptor.identity(), revision, commit, changes, totals);
    }

    @Override
    public void close() {
        stored.close();
        commits.close();
    }
}
