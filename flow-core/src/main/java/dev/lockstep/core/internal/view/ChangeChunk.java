package dev.lockstep.core.internal.view;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import java.util.ArrayList;
import java.util.List;

/**
 * As many changes as one step may hold in memory.
 *
 * @param cost their number, with a wide row counting as several
 */
record ChangeChunk(List<Change> changes, int cost, boolean isLast) {
    private static final int BYTES_PER_ROW = 512;

    static ChangeChunk of(Changes source, int maxCost) {
        List<Change> changes = new ArrayList<>();
        int cost = 0;
        while (cost < maxCost) {
            Change change = source.next();
            if (change == null) {
                return new ChangeChunk(changes, cost, true);
            }
            changes.add(change);
            cost += 1 + change.bytes() / BYTES_PER_ROW;
        }
        return new ChangeChunk(changes, cost, false);
    }
}
