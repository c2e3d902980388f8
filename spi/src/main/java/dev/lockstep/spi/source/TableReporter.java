package dev.lockstep.spi.source;

import dev.lockstep.format.error.LockstepException;
import java.util.Set;

/**
 * Takes reports about a table that a row change cannot express, such as a schema change. It affects only the views
 * that read the table. A report first flushes the written commits, and is then durable at once, even if the open
 * transaction is discarded. Repeating one does nothing.
 */
public interface TableReporter {
    /**
     * Says that the system has dropped, renamed or redefined columns since the last commit, which stops the views that read
     * them. Rows keep their layout, and these columns' values are ignored, except that those of the key must still find the
     * row. Within a snapshot of the table, the report is part of that snapshot.
     *
     * @param definition the table's columns as the system has them now, for people
     */
    void columnsChanged(SourceTable table, Set<String> columns, String definition);

    /** Replaces the {@link SourceTable#origin} of a table that is followed, or that waits for a repair. */
    void originChanged(SourceTable table, String origin);

    /**
     * Says, between two transactions, that a followed table's rows may have changed with no event. The table is then wanted and
     * no longer followed, and keeps its origin and its altered columns. Its views publish nothing until its next snapshot, which
     * gives each of them one repair revision.
     *
     * @param cause for people, as in "the table was rewritten"
     */
    void needsRepair(SourceTable table, String cause);

    /**
     * Says, between two transactions, that the stream cannot go on from the store's position, as when the system has dropped that
     * part of its log. The store then has no position, and every followed table {@linkplain #needsRepair needs a repair}. Their
     * snapshot may be at any position, and the views keep their identities and their history.
     *
     * @param cause for people, as in "the replication slot was lost"
     */
    void startOver(String cause);

    /** Says that a table's changes after the last commit cannot be followed, which stops the views that read it. */
    void lost(SourceTable table, LockstepException cause);

    /** Says that a wanted table can get no snapshot, which fails the views that wait for it. */
    void cannotSnapshot(SourceTable table, LockstepException cause);
}
