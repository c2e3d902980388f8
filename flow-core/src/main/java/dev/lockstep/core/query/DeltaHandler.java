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

    /** One change of a revision, in key order. */
    void change(long revision, RowChange change) throws IOException;

    /** Ends a revision, which may have had no change. */
    void commit(Manifest manifest) throws IOException;

    /** Says that all that is published has been given. While the view is awaited, it also comes before {@link #start}. */
    default void caughtUp() throws IOException {}

    /** Says that no more will be given. It does not come if reading fails. */
    default void finish() throws IOException {}
}
