package dev.lockstep.postgres.source.internal.ddl;

import java.util.Arrays;

/** The transactions that one of the server's snapshots sees as ended, by the low 32 bits of their xids, as the stream has them. */
final class VisibleTransactions {
    private final long firstUnseen;
    private final int[] running;

    /** @param snapshot as {@code pg_current_snapshot} prints it */
    VisibleTransactions(String snapshot) {
        String[] parts = snapshot.replace(':', ',').split(",", 0);
        firstUnseen = Long.parseLong(parts[1]);
        running = new int[parts.length - 2];
        Arrays.setAll(running, index -> (int) Long.parseLong(parts[index + 2]));
        Arrays.sort(running);
    }

    /** The difference is signed because xids wrap around. */
    boolean sees(int xid) {
        return xid - (int) firstUnseen < 0 && Arrays.binarySearch(running, xid) < 0;
    }

    boolean seesAll(int[] xids) {
        for (int xid : xids) {
            if (!sees(xid)) {
                return false;
            }
        }
        return true;
    }
}
