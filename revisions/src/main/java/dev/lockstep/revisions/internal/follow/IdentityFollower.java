package dev.lockstep.revisions.internal.follow;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.output.DeltaOutput;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Streams the deltas of one identity of a view to an output. It holds one change at a time, however large a delta is, and
 * the output gets a manifest only if the changes before it were whole. A rebuild, a retirement, or retention that overtakes
 * it is thrown as its error.
 *
 * <p>A round ends at the revision that was the newest when it began, so a fast writer cannot put off the flush for ever.
 * The output is flushed at the end of every round, even an empty one.
 */
public final class IdentityFollower implements RevisionFollower<IOException> {
    private final DeltaReader deltas;
    private final PublishedView view;
    private final DeltaOutput output;
    private Optional<LockstepException> failure = Optional.empty();
    private boolean isInRound;
    private long lastOfRound;
    private boolean hasEnded;

    /** The caller closes the reader and the output. */
    public IdentityFollower(DeltaReader deltas, DeltaOutput output) {
        this.deltas = deltas;
        this.view = deltas.view();
        this.output = output;
    }

    @Override
    public boolean advance() throws IOException {
        if (!isInRound) {
            // The failure is read before the head, since the head of a failed view moves no more.
            failure = view.failure();
            lastOfRound = deltas.lastRevision();
        }
        isInRound = deltas.revision() < lastOfRound && deltas.nextRevision();
        if (isInRound) {
            copyRevision(deltas, output);
        } else {
            output.flush();
            hasEnded = failure.isPresent() || view.listing().role() == Listing.Role.FORMER;
        }
        return isInRound;
    }

    /** Writes the revision that a reader has just moved to: each copy of each change, and then the manifest. */
    public static void copyRevision(DeltaReader deltas, DeltaOutput output) throws IOException {
        Optional<ColumnChange> columnChange = deltas.columnChange();
        if (columnChange.isPresent()) {
            output.changeColumns(columnChange.get());
        }
        for (Change change = deltas.next(); change != null; change = deltas.next()) {
            for (long copy = 0; copy < change.copies(); copy++) {
                output.change(deltas.revision(), change.before(), change.after());
            }
        }
        output.commit(deltas.manifest());
    }

    @Override
    public boolean hasEnded() {
        return hasEnded;
    }

    @Override
    public List<Path> foldersToWatch() {
        return view.folders();
    }

    /** The view's error, once its last good revision has been written. */
    public Optional<LockstepException> failure() {
        return hasEnded ? failure : Optional.empty();
    }

    /** Throws why it has ended, if it has: VIEW_RESET for a former identity, or else the view's error. */
    public void throwIfEnded() {
        if (hasEnded) {
            view.requireNotFormer();
            throw failure.orElseThrow();
        }
    }

    /** Throws the error of a view that has failed and has no revision left to write. */
    public void requireMoreToCome() {
        Optional<LockstepException> error = view.failure();
        if (error.isPresent() && deltas.revision() >= view.lastRevision()) {
            throw error.get();
        }
    }
}
