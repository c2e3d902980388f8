package dev.lockstep.database.internal;

import dev.lockstep.format.error.LockstepException;
import java.time.Duration;

/**
 * What a {@link DatabaseFollower} needs of one kind of database, for one run. Any method may throw SOURCE_UNAVAILABLE, after which the
 * follower connects again.
 *
 * @param <E> an event of its log, which can change any number of tables
 */
public interface Database<E> {
    /** Where it is, for messages. */
    String address();

    DatabaseConnection<E> connect();

    /** Tells the source's monitor that changes cannot be read for now. */
    void reportDown(String cause);

    /** Whether a failure can be the aftermath of a lost connection, so that it is retried during an outage. */
    default boolean isAftermathOfOutage(LockstepException failure) {
        return false;
    }

    /**
     * Whether a failure means that the log cannot go on from the store's position, although the database is the store's. The
     * follower then takes a new first snapshot, which repairs every view.
     */
    default boolean isLogLost(LockstepException failure) {
        return false;
    }

    /** Whether a snapshot's position lacks something that only the stream tells, so that no run may end on it. */
    default boolean mustStreamAfterSnapshot() {
        return false;
    }

    /** How long a table that was dropped or renamed may take to be back under its name, before its repair is refused. */
    default Duration renameGracePeriod() {
        return Duration.ZERO;
    }
}
