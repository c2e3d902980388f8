package dev.lockstep.database.internal;

import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;

/** One attempt to read a {@link Database}. It serves either the first snapshot or the log. */
public interface DatabaseConnection<E> extends AutoCloseable {
    /**
     * Checks the set-up, makes the database keep its log, and takes a snapshot of some tables where that log starts. It may leave
     * out tables; see {@link FollowContext#copyable}.
     */
    DatabaseSnapshot takeFirstSnapshot(List<TypedTable> wanted);

    /** Removes what {@link #takeFirstSnapshot} created in the database, after the snapshot or its copy has failed. */
    default void abandonFirstSnapshot() {}

    /**
     * Checks the set-up, and that the log still goes on from a stored position.
     *
     * @param lateSnapshots must hear every transaction, after the {@link FollowedTables} have
     */
    ChangeLog<E> openLog(String position, LateSnapshots<E> lateSnapshots);

    @Override
    void close();
}
