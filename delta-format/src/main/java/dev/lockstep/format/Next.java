package dev.lockstep.format;

import dev.lockstep.format.error.LockstepException;
import java.util.Optional;

/** A {@link ViewReader}'s answer to what follows a position: a delta, or the reason why there is none. */
public sealed interface Next {
    /**
     * The next revision, as its net changes. They are already checked against the manifest, so a part of a delta is never
     * given. They can be read until the reader is next used.
     */
    non-sealed interface Delta extends Next {
        Manifest manifest();

        /** Those of this revision, and so of each {@code after}. */
        Columns columns();

        /**
         * Present if this revision changes the view's types, nullability, labels or key. Each {@code before} then has these
         * columns. A row whose Java values or key change with them is among the changes, and the removals whose key cannot be
         * compared with the new one come first.
         */
        default Optional<Columns> previousColumns() {
            return Optional.empty();
        }

        /** At most one a key, in key order. Without a key, one for each copy of a row that comes or goes. */
        Iterable<RowChange> changes();

        /** Their number. A transaction that leaves the view alone gives a delta with none. */
        long size();
    }

    /** Nothing more is published yet. Keep the position, and ask again. */
    record Pending() implements Next {}

    /** No delta follows the position. Replace your copy with a complete revision, and go on from that. */
    record Reset(Reason reason, String detail) implements Next {}

    /** The position is the view's last good revision. Once the view is rebuilt, the answer becomes a reset. */
    record Failed(LockstepException cause) implements Next {}

    /** The view is gone. */
    record Retired() implements Next {}

    enum Reason {
        /** The name stands for another identity now. */
        REBUILT,
        /** What follows the position is no longer kept. */
        COLLECTED,
        /** The history differs from the one in which the position was taken, as after a restore. */
        DIVERGED
    }
}
