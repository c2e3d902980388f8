package dev.lockstep.core.internal.view;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * As many changes as one step may hold in memory.
 *
 * @param cost their number, with a wide row counting as several
 */
record Chunk(List<Change> changes, int cost, boolean isLast) {
    private static final int BYTES_PER_ROW = 512;

    static Chunk of(Changes source, int maxCost) {
        List<Change> changes = new ArrayList<>();
        int cost = 0;
        while (cost < maxCost) {
            Change change = source.next();
            if (change == null) {
                return new Chunk(changes, cost, true);
            }
            changes.add(change);
            cost += 1 + (length(change.before()) + length(change.after())) / BYTES_PER_ROW;
        }
        return new Chunk(changes, cost, false);
    }

    private static int length(byte @Nullable [] row) {
        return row == null ? 0 : row.length;
    }
}
