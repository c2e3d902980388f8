package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.ColumnChangeDelta;
import java.util.function.Consumer;

/**
 * Compares all rows before a conversion with all rows after it, a bounded step at a time, so that a large view stalls no
 * other. Nothing is on file until the last step, whose work follows the size of the delta.
 */
public final class ConversionWriter implements AutoCloseable {
    /** A large row counts as one more for each so many bytes. */
    private static final int BYTES_PER_ROW = 256;

    private final Changes oldRows;
    private final Changes newRows;
    private final ColumnChangeDelta delta;
    private final Consumer<ColumnChangeDelta> append;
    private boolean hasAllOldRows;

    ConversionWriter(Changes oldRows, Changes newRows, ColumnChangeDelta delta, Consumer<ColumnChangeDelta> append) {
        this.oldRows = oldRows;
        this.newRows = newRows;
        this.delta = delta;
        this.append = append;
    }

    /** Reads about so many rows, and says whether the delta is now appended. */
    public boolean writeSome(int stepSize) {
        hasAllOldRows = hasAllOldRows || copy(oldRows, delta::addOld, stepSize);
        if (!hasAllOldRows || !copy(newRows, delta::addNew, stepSize)) {
            return false;
        }
        append.accept(delta);
        return true;
    }

    /** Says whether the rows have ended. */
    private static boolean copy(Changes rows, Consumer<Change> target, int stepSize) {
        for (long left = stepSize; left > 0; ) {
            Change row = rows.next();
            if (row == null) {
                return true;
            }
            target.accept(row);
            left -= 1 + row.bytes() / BYTES_PER_ROW;
        }
        return false;
    }

    @Override
    public void close() {
        try (oldRows;
                newRows) {
            delta.close();
        }
    }
}
