package dev.lockstep.postgres.source.internal.slot;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;

/**
 * Finds out that a server's log is not the one that the store has read, and throws SLOT_LOST then. A server that was restored or
 * promoted keeps its system identifier and may keep its slots, and decodes from any LSN that it is asked for.
 *
 * <p>A finding need not be recorded. The slot is acknowledged only after these checks, so each later run finds the same.
 */
public final class LogHistory {
    private LogHistory() {}

    /** Gives a position on the server's present timeline, if that leads through it. */
    public static WalPosition onPresentTimeline(PostgresSession replication, WalPosition stored) {
        long timeline = replication.timeline();
        if (stored.timeline() != WalPosition.UNKNOWN
                && stored.timeline() != timeline
                && (timeline < stored.timeline() || !branchesAfter(replication, timeline, stored))) {
            throw lost("its timeline " + timeline + " does not go on from the store's place in timeline "
                    + stored.timeline());
        }
        if (WalPosition.current(replication).isBefore(stored.lsn())) {
            throw lost("its log ends before the store's position");
        }
        return stored.on(timeline);
    }

    /** Each line of a history file has an earlier timeline, the LSN at which it was left, and a reason. */
    private static boolean branchesAfter(PostgresSession replication, long timeline, WalPosition stored) {
        return replication
                .queryOne("TIMELINE_HISTORY " + timeline, row -> row.getString("content"))
                .lines()
                .map(line -> line.split("\t", -1))
                .filter(fields -> fields[0].equals(Long.toString(stored.timeline())))
                .anyMatch(fields -> !stored.at(WalPosition.parseLsn(fields[1])).isBefore(stored.lsn()));
    }

    /**
     * Confirms that the log holds the store's last commit. A slot that was acknowledged up to the store's position
     * proves that. One that is behind, as after a crash or a restore, must send that commit again.
     */
    public static void requireLastCommit(
            PostgresSession session, SlotPreview slot, long acknowledged, WalPosition stored) {
        if (acknowledged == stored.lsn()) {
            return;
        }
        // The marker ends the preview if no other transaction does.
        ReplicationSlot.emitMarker(session);
        WalPosition found = slot.read(stored.at(acknowledged), stored.lsn());
        if (found.lsn() != stored.lsn()
                || (stored.commitMicros() != WalPosition.UNKNOWN && stored.commitMicros() != found.commitMicros())) {
            throw lost("its log lacks the last transaction that the store has read");
        }
    }

    private static LockstepException lost(String evidence) {
        return ErrorCode.SLOT_LOST.error(
                "the server has lost committed history, as by a restore or a failover: " + evidence);
    }
}
