package dev.lockstep.revisions.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.ColumnChangeDelta;
import dev.lockstep.format.internal.delta.RevisionAssembler;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.file.JournalWriter;
import dev.lockstep.format.internal.row.ColumnChange;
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
    private final ViewFiles files;
    private final ImageResources imageResources;
    private final JournalWriter deltas;
    private final ImageSchedule images;
    private final ViewHistory history;
    /** What the totals must be after certain revisions that survived. */
    private final NavigableMap<Long, Totals> expected = new TreeMap<>();

    private ViewDescriptor view;
    private @Nullable HeadFile headFile;
    private @Nullable LockstepException failure;
    private boolean syncsBeforePublishing;
    private Head head;
    private RevisionAssembler assembler;

    /** Goes on from the totals that the engine's checkpoint holds. Damage to the view's files fails the view alone. */
    public static RevisionWriter open(
            RevisionStore store, ViewDescriptor view, Totals checkpointed, ImageResources imageResources) {
        ViewFiles files = store.files(view.identity());
        try {
            return new RevisionWriter(view, files, checkpointed, imageResources);
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.STORE_DAMAGED) {
                throw e;
            }
            long revision = HeadFile.read(files.head()).orElse(Head.NONE).revision() + 1;
            files.writeFailure(e.with(Fact.VIEW, view.name()).with(Fact.REVISION, revision));
            return new RevisionWriter(view, files, checkpointed, imageResources);
        }
    }

    /** Opens the files of a former identity, which were synced at its end. Only their {@link #history} is of use. */
    public static RevisionWriter openEnded(RevisionStore store, ViewDescriptor view, ImageResources imageResources) {
        Head last = HeadFile.read(store.files(view.identity()).head()).orElse(Head.NONE);
        return open(store, view, last.totals(), imageResources);
    }

    private RevisionWriter(ViewDescriptor view, ViewFiles files, Totals checkpointed, ImageResources imageResources) {
        this.view = view;
        this.files = files;
        this.imageResources = imageResources;
        this.failure = files.readFailure().orElse(null);
        this.head = HeadFile.read(files.head()).orElse(Head.NONE);
        this.assembler = assemblerFrom(failure == null ? checkpointed : head.totals());
        this.images = new ImageSchedule(() -> this.view, files, imageResources);
        // Damage in a failed view's files is for its readers to report.
        this.deltas =
                JournalWriter.recover(files.deltas(), failure == null ? checkpointed.lastChanged() : Journal.NONE);
        this.history = new ViewHistory(this, files, deltas, images);
        Head reserved = HeadFile.readReserved(files.head()).orElse(Head.NONE);
        if (failure != null && !head.exists() && deltas.last() != Journal.NONE) {
            restoreHeadBefore(failure);
        } else if (failure == null && reserved.revision() > head.revision()) {
            head = reserved;
            sync();
        } else if (head.exists() && !HeadFile.isWhole(files.head())) {
            // Repairs a head slot that a crash has torn, which an idle view would otherwise never overwrite.
            sync();
        }
        if (deltas.last() > totals().lastChanged()) {
            expected.put(deltas.last(), lastStoredTotals());
        }
        if (head.exists() && head.totals().lastChanged() >= totals().lastChanged()) {
            expected.put(head.revision(), head.totals());
        }
    }

    /** No replay will bring back a failed view's head, but its error says where that was. */
    private void restoreHeadBefore(LockstepException error) {
        long failedRevision = Long.parseLong(requireNonNull(error.facts().get(Fact.REVISION)));
        if (failedRevision > 0) {
            assembler = assemblerFrom(lastStoredTotals());
            head = new Head(failedRevision - 1, totals());
            sync();
        }
    }

    private Totals lastStoredTotals() {
        try (StoredDeltas last = new StoredDeltas(files.deltas(), deltas.last() - 1)) {
            last.nextDelta(deltas.last());
            return last.finish();
        }
    }

    /**
     * From now on no power cut can take back a revision that was visible. It is for a view that a restart may be unable to
     * compute again, and costs up to two fsyncs each time that the head moves.
     */
    public void syncBeforePublishing() {
        syncsBeforePublishing = true;
    }

    /** Takes the view as the catalog has it now. It must know a revision's columns before it gets that revision. */
    public void describe(ViewDescriptor current) {
        view = current;
    }

    /** The newest visible revision. */
    public Head head() {
        return head;
    }

    /** The totals after the last delta given. */
    public Totals totals() {
        return assembler.totals();
    }

    /** Adds a revision's delta. Revisions that are left out changed nothing, and one that comes again is passed over. */
    public void append(long revision, Changes changes) {
        assembler.append(revision, changes);
    }

    /**
     * Starts the delta of a {@linkplain ViewDescriptor#conversionAt conversion}. One that comes again is passed over.
     *
     * @param newRows all rows of the revision, as insertions in order
     */
    public ConversionWriter beginConversion(long revision, Changes newRows) {
        ColumnChangeDelta delta =
                new ColumnChangeDelta(view.conversionAt(revision).orElseThrow(), imageResources.scratch());
        deltas.flush();
        return new ConversionWriter(
                rows(revision - 1), newRows, delta, whole -> assembler.appendConverted(revision, whole));
    }

    /** Starts a delta that takes its time. Until it ends, the writer may only be closed or failed. */
    public RevisionAssembler.OpenDelta begin(long revision) {
        return assembler.begin(revision);
    }

    /** Writes deltas to the journal, except those of a replay, which it already holds. */
    private final class JournalOutput implements RevisionAssembler.Output {
        private boolean isNew;

        @Override
        public void begin(long revision, Totals before) {
            checkReplayThrough(revision - 1);
            isNew = revision > deltas.last();
            if (isNew) {
                StoredDeltas.begin(deltas, revision, before);
            }
        }

        @Override
        public void add(Change change) {
            if (isNew) {
                change.write(deltas.record());
            }
        }

        @Override
        public void end(long revision, Totals after) {
            if (isNew) {
                StoredDeltas.end(deltas, after);
            }
            if (isNew && revision == 0) {
                // Revision 0 is the first image, and so has a file of its own.
                deltas.seal();
            }
        }
    }

    private RevisionAssembler assemblerFrom(Totals start) {
        return new RevisionAssembler(start, new JournalOutput());
    }

    /** Makes every revision up to this one visible. Its version must be durable and in the commit index. */
    public void publishThrough(long revision) {
        checkReplayThrough(revision);
        deltas.flush();
        if (revision <= head.revision() || revision < totals().lastChanged()) {
            return;
        }
        Head next = new Head(revision, totals());
        if (syncsBeforePublishing) {
            reserve(next);
        }
        head = next;
        if (headFile == null) {
            sync();
        } else {
            headFile.write(head);
        }
        images.published(totals(), deltas.appendedBytes());
    }

    private void reserve(Head next) {
        if (headFile == null) {
            sync();
        } else if (next.totals().lastChanged() != head.totals().lastChanged()) {
            deltas.sync();
        }
        // A first head has no file yet. Its revision is on file, from which a restart publishes it again.
        if (headFile != null) {
            headFile.reserve(next);
        }
    }

    /**
     * Takes the deltas on file in place of a replay, and publishes them durably. It does nothing, and returns false, if
     * deltas are gone that the head promises.
     */
    public boolean skipReplay() {
        if (deltas.last() < head.totals().lastChanged()) {
            return false;
        }
        if (deltas.last() > totals().lastChanged()) {
            assembler = assemblerFrom(lastStoredTotals());
        }
        expected.clear();
        publishThrough(Math.max(head.revision(), totals().lastChanged()));
        sync();
        return true;
    }

    private void checkReplayThrough(long revision) {
        while (!expected.isEmpty() && expected.firstKey() <= revision) {
            if (!expected.pollFirstEntry().getValue().equals(totals())) {
                throw ErrorCode.REPLAY_DIVERGED.error("replaying the log gave other revisions than those published");
            }
        }
    }

    /** The rows of a revision that this writer has published, for another view. */
    public Changes rows(long revision) {
        return new RevisionRows(files, view, revision, totals(), imageResources.scratch());
    }

    /** The changes in the versions after {@code after}, up to and with {@code through}, for another view. */
    public VersionedChanges changes(ViewDescriptor current, long after, long through) {
        deltas.flush();
        return new StoredDeltas(files.deltas(), deltas.readAfter(current.revisionAt(after)))
                .asVersions(current, Math.min(totals().lastChanged(), current.revisionAt(through)));
    }

    /** The delta of a revision that changes the columns, as a {@linkplain ColumnChange#typed typed} consumer needs it. */
    public Changes typedDelta(long revision) {
        deltas.flush();
        ColumnChange change = view.columnChangeAt(revision).orElseThrow();
        return change.changesMoreIfTyped()
                ? ColumnChangeDelta.typed(change, revision, this::rows, imageResources.scratch())
                : changes(view, view.versionOf(revision - 1), view.versionOf(revision));
    }

    /** Records, durably, the error that keeps the view from the revision after its head. */
    public void fail(LockstepException error) {
        sync();
        files.writeFailure(error);
        failure = error;
        assembler = assemblerFrom(head.totals());
    }

    public Optional<LockstepException> failure() {
        return Optional.ofNullable(failure);
    }

    public void sync() {
        deltas.sync();
        if (headFile == null && head.exists()) {
            headFile = new HeadFile(files.head(), head);
        } else if (headFile != null) {
            headFile.sync(head);
        }
    }

    /** The side of this writer that retention and backups use. */
    public ViewHistory history() {
        return history;
    }

    @Override
    public void close() {
        try (deltas;
                HeadFile unused = headFile) {
            images.close();
        }
    }
}
