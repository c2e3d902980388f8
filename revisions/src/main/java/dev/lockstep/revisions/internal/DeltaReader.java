package dev.lockstep.revisions.internal;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.ColumnChangeDelta;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.DeltaDigester;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.file.JournalReader;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.type.Schema;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads every revision of a view in order, as its changes and then its manifest, and goes on as more are published.
 * Each delta is checked against its totals before its manifest is given.
 */
public final class DeltaReader implements Changes {
    private final PublishedView view;
    private final StoredDeltas stored;
    private final Journal commitIndex;
    private @Nullable JournalReader commits;
    /** The rows that stand in for the first revision's delta, until its manifest is taken. */
    private @Nullable RevisionRows firstRows;

    private @Nullable Path typedScratch;

    /** What is given in place of this revision's stored delta, which is then only checked. */
    private @Nullable Changes typedDelta;

    private final long after;
    private Head head;

    /** As it was read with the head. A later one may have forgotten the repairs and columns of the revisions up to that. */
    private ViewDescriptor descriptor;

    private long revision;
    private Totals totals = Totals.NONE;
    private DeltaDigester digester = new DeltaDigester();
    private long changes;

    /** Starts after a revision or, given a folder in which to sort, with all rows of that revision. */
    DeltaReader(PublishedView view, Journal commitIndex, Head head, long after, @Nullable Path scratch) {
        ViewFiles files = view.files();
        this.view = view;
        this.head = head;
        this.descriptor = view.descriptor();
        this.after = after;
        this.revision = scratch == null ? after : after - 1;
        if (after >= 0) {
            try (Image image = Image.open(files, Image.newestThrough(files, after))) {
                totals = image.totals();
            }
        }
        this.commitIndex = commitIndex;
        this.stored = new StoredDeltas(files.deltas(), totals.lastChanged());
        try {
            if (after >= 0) {
                seek(after);
            }
            if (scratch != null) {
                firstRows = new RevisionRows(files, descriptor, after, head.totals(), scratch);
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Moves to the first stored delta that is not before a revision, taking the totals of those that it passes. */
    private void seek(long target) {
        while (stored.revision() < target) {
            if (stored.revision() > totals.lastChanged()) {
                totals = stored.finish();
            }
            if (!stored.nextDelta(head.totals().lastChanged())) {
                break;
            }
        }
    }

    /** From now on gives the deltas for a {@linkplain ColumnChange#typed typed} consumer, and counts those in the manifests. */
    public DeltaReader typed(Path scratch) {
        typedScratch = scratch;
        return this;
    }

    /** Moves to the next revision, if it is published. The last one's manifest must have been taken. */
    public boolean nextRevision() {
        if (revision >= head.revision()) {
            moveHead();
            if (revision >= head.revision()) {
                return false;
            }
        }
        revision++;
        digester = new DeltaDigester();
        changes = 0;
        try {
            seek(revision);
            if (typedScratch != null) {
                typedDelta(typedScratch).map(Supplier::get).ifPresent(this::giveInstead);
            }
            return true;
        } catch (LockstepException e) {
            throw explained(e);
        }
    }

    /** A reader that retention has overtaken may go on in the files that are left, but not across what the view has forgotten. */
    /** The newest revision that is published. A reader that has caught up keeps the head, which saves it a second look. */
    public long lastRevision() {
        if (revision < head.revision()) {
            return view.lastRevision();
        }
        moveHead();
        return head.revision();
    }

    private void moveHead() {
        Head newest = view.currentHead();
        ViewDescriptor now = view.descriptor();
        long oldest = view.listing().oldest();
        if (revision < oldest
                && (now.basis() != descriptor.basis()
                        || now.formerSchemas().stream()
                                .anyMatch(former -> former.replacedAt() > revision && former.replacedAt() <= oldest))) {
            view.requireRevision(Math.max(revision, 0));
        }
        head = newest;
        descriptor = now;
    }

    /** Opens this revision's delta for a {@linkplain ColumnChange#typed typed} consumer, if that is not the stored one. */
    Optional<Supplier<Changes>> typedDelta(Path scratch) {
        long current = revision;
        return columnChange()
                .filter(ColumnChange::changesMoreIfTyped)
                .map(change ->
                        () -> ColumnChangeDelta.typed(change, current, each -> view.rows(each, scratch), scratch));
    }

    private void giveInstead(Changes delta) {
        typedDelta = delta;
        digester = DeltaDigester.of(this::nextStored);
    }

    /** Blames retention for a failed read if the revision before this delta is no longer kept. */
    private LockstepException explained(LockstepException fault) {
        return view.explain(fault, Math.max(after, revision - 1));
    }

    public PublishedView view() {
        return view;
    }

    public long revision() {
        return revision;
    }

    /** The columns of this revision. Before the first, they are those with which an output starts. */
    public Schema schema() {
        return descriptor.schemaAt(Math.max(revision, after));
    }

    /** Present if this revision is given as a delta, and has other columns than the one before. */
    public Optional<ColumnChange> columnChange() {
        return revision > after ? descriptor.columnChangeAt(revision) : Optional.empty();
    }

    /** The totals of the revision after which it starts. Ask before the first {@link #nextRevision}. */
    Totals totalsAtStart() {
        return hasStoredDelta() && revision > totals.lastChanged() ? stored.finish() : totals;
    }

    /** Whether this is revision 0 or changes something. */
    public boolean hasStoredDelta() {
        return stored.revision() == revision;
    }

    /** The next change of this revision. */
    @Override
    public @Nullable Change next() {
        Change change;
        try {
            change = firstRows != null ? firstRows.next() : typedDelta != null ? typedDelta.next() : nextStored();
        } catch (LockstepException e) {
            throw e.with(Fact.VIEW, view.descriptor().name());
        }
        if (change != null) {
            changes += change.copies();
            if (typedDelta == null) {
                digester.add(change);
            }
        }
        return change;
    }

    private @Nullable Change nextStored() {
        return hasStoredDelta() ? stored.next() : null;
    }

    /** Ends this revision, whose changes must all have been read. */
    public StoredManifest manifest() {
        try {
            Totals reached = firstRows == null ? checkedTotals() : firstRows.totals();
            closeStandIns();
            long version = descriptor.versionOf(revision);
            Commit commit = CommitIndex.next(commitsFrom(version), descriptor.versionOf(head.revision()));
            return new StoredManifest(
                    descriptor.identity(), revision, commit, changes, reached, descriptor.repairCovering(version));
        } catch (LockstepException e) {
            throw explained(e);
        }
    }

    /** The commits are read in sequence, but for the jump to a repair's. */
    private JournalReader commitsFrom(long version) {
        if (commits == null || commits.number() != version - 1) {
            closeCommits();
            commits = commitIndex.readAfter(version - 1);
        }
        return commits;
    }

    private void closeCommits() {
        if (commits != null) {
            commits.close();
        }
    }

    private Totals checkedTotals() {
        if (hasStoredDelta()) {
            totals = digester.applyTo(totals, revision);
            if (descriptor.conversionAt(revision).isPresent()) {
                // Only the rows can confirm this digest, and each read of them does.
                totals = totals.withDigest(stored.finish().digest());
            }
            if (!totals.equals(stored.finish())) {
                throw Disk.damaged(view.files().folder(), "a delta does not match its digests")
                        .with(Fact.REVISION, revision);
            }
        }
        return totals;
    }

    private void closeStandIns() {
        if (firstRows != null) {
            firstRows.close();
            firstRows = null;
        }
        if (typedDelta != null) {
            typedDelta.close();
            typedDelta = null;
        }
    }

    @Override
    public void close() {
        closeStandIns();
        stored.close();
        closeCommits();
    }
}
