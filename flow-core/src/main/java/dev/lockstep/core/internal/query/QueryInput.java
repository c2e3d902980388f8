package dev.lockstep.core.internal.query;

import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.row.KeySpans;
import java.nio.file.Path;

/** A table or a view that a query reads, with the versions that it has. */
interface QueryInput {
    long oldest();

    long newest();

    /** Refuses a version that it lacks, and keeps one that it has. */
    void require(long version, boolean isAskedFor);

    default boolean isPausedAt(long version) {
        return false;
    }

    /** The rows that have certain keys, as insertions in key order. */
    Changes rows(long version, KeySpans keys, Path scratch);
}
