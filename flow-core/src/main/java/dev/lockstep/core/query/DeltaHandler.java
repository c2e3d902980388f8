package dev.lockstep.core.query;

import dev.lockstep.format.Columns;
import dev.lockstep.format.Manifest;
import dev.lockstep.format.RowChange;
import java.io.IOException;

/**
 * Takes a view's history one change at a time, as an export does. The changes of a revision are known to be whole only when
 * its {@link #commit} follows. To get only verified deltas, use a {@link dev.lockstep.format.ViewReader}.
 */
public interface DeltaHandler {
    /** Comes once, before the first change. */
    default void start(Columns columns) throws IOException {}

    /**
     * Comes before the changes of a revision that has new columns, even if it has no change. Each {@code before} of that
     * revision has the previous ones.
     */
    default void changeColumns(Columns previous, Columns next) throws IOException {}

    /**
     * Whether the handler keeps rows as JSON. When the columns change, it then gets no change for a row that only has other
     * Java classes or another key, as when an {@code integer} becomes a {@code bigint}.
     */
    default boolean comparesAsJson() {
        return false;
    }

    /** One change of a revision, in the order of {@link dev.lockstep.format.Next.Delta#changes}. */
    void change(long revision, RowChange change) throws IOException;

    /** Ends a revision, which may have had no change. */
    void commit(Manifest manifest) throws IOException;

    /** Says that all that is published has been given. While the view is awaited, it also comes before {@link #start}. */
    default void caughtUp() throws IOException {}

    /** Says that no more will be given. It does not come if reading fails. */
    default void finish() throws IOException {}
}
