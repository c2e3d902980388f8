package dev.lockstep.format.internal.output;

import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.row.ColumnChange;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes revisions in some format: each one's changes, then its manifest. */
public interface DeltaOutput extends AutoCloseable {
    /**
     * Comes before the changes of a revision that has new columns. Until its commit, each {@code before} is in the old ones.
     */
    void changeColumns(ColumnChange change) throws IOException;

    void change(long revision, byte @Nullable [] before, byte @Nullable [] after) throws IOException;

    void commit(StoredManifest manifest) throws IOException;

    /** Passes on all that is written, before a wait for more. */
    void flush() throws IOException;

    /** Ends the output as whole. Closing without it must not. */
    default void finish() throws IOException {
        flush();
    }

    @Override
    default void close() {}
}
