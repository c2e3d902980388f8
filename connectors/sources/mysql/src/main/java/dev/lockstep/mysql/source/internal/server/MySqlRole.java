package dev.lockstep.mysql.source.internal.server;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;

/** A server's part in replication. The best to follow comes first. */
public enum MySqlRole {
    PRIMARY,
    /** It takes writes and replicates too, as in a ring, or as a replica does that nobody has made read-only. */
    WRITABLE_REPLICA,
    READ_ONLY;

    public static MySqlRole of(MySqlSession session) {
        if (!session.text("SELECT @@global.read_only").matches("0|OFF")) {
            return READ_ONLY;
        }
        try {
            return ReplicaState.isRunning(session) ? WRITABLE_REPLICA : PRIMARY;
        } catch (LockstepException e) {
            // The check of the account's privileges names the one that it lacks.
            if (e.code() == ErrorCode.SOURCE_SETUP) {
                return PRIMARY;
            }
            throw e;
        }
    }
}
