package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.Journal;
import dev.lockstep.format.internal.row.ErrorCodec;
import java.nio.file.Path;
import java.util.Optional;

/** One view as readers see it. Each call looks at the files anew, so it follows a running engine. */
public final class PublishedView {
    private final ViewDescriptor descriptor;
    private final ViewFiles files;
    private final Journal commitIndex;

    PublishedView(ViewDescriptor descriptor, ViewFiles files, Journal commitIndex) {
        this.descriptor = descriptor;
        this.files = files;
        this.commitIndex = commitIndex;
    }

    public ViewDescriptor descriptor() {
        return descriptor;
    }

    ViewFiles files() {
        return files;
    }

    public Head head() {
        return HeadFile.read(files.head()).orElseThrow(() -> Disk.damaged(files.head(), "it has no valid slot"));
    }

    /** The newest version that the view is known to have shown, or 0. Unlike {@link #head}, it bears a torn file. */
    public long shownVersion() {
        return HeadFile.read(files.head())
                .filter(Head::exists)
                .map(head -> descriptor.versionOf(head.revision()))
                .orElse(0L);
    }

    /** The error that stopped the view. Once it is there, the head moves no more. */
    public Optional<LockstepException> failure() {
        return files.failure().read().map(ErrorCodec::read);
    }

    public ViewState state() {
        return failure().isPresent() ? ViewState.FAILED : head().exists() ? ViewState.RUNNING : ViewState.BACKFILLING;
    }

    /** The newest revision. Fails if there is none yet. */
    public long lastRevision() {
        return headThrough(0).revision();
    }

    /** All rows of a revision as insertions, in order. What does not fit in memory is sorted in {@code scratch}. */
    public Changes rows(long revision, Path scratch) {
        if (revision < 0) {
            throw unknown(revision, headThrough(0));
        }
        return new RevisionRows(files, descriptor.schema(), revision, headThrough(revision), scratch);
    }

    /** The deltas from revision 0 on, which is all of its rows as insertions. */
    public DeltaReader deltas() {
        return new DeltaReader(this, files, commitIndex, Journal.NONE);
    }

    public DeltaReader deltasAfter(long revision) {
        Head head = headThrough(revision);
        if (revision < 0) {
            throw unknown(revision, head);
        }
        return new DeltaReader(this, files, commitIndex, revision);
    }

    private Head headThrough(long revision) {
        Head head = head();
        if (!head.exists()) {
            throw failure()
                    .orElseGet(() -> ErrorCode.VIEW_NOT_READY
                            .error("the view has no revision yet")
                            .with(Fact.VIEW, descriptor.name()));
        }
        if (revision > head.revision()) {
            throw unknown(revision, head);
        }
        return head;
    }

    private LockstepException unknown(long revision, Head head) {
        return ErrorCode.REVISION_UNKNOWN
                .error("the view has revisions 0 to " + head.revision())
                .with(Fact.VIEW, descriptor.name())
                .with(Fact.REVISION, revision)
                .with(Fact.LIMIT, head.revision());
    }
}
