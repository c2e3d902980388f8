package dev.lockstep.operators.internal.window;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.plan.internal.Frame;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Recomputes a stretch of a partition, from the first row whose frame includes a changed position. Three cursors go forward:
 * one on the current row, one that adds rows to its frame, and one that takes them out. The scan also covers any further
 * changed positions that the cursors reach.
 *
 * <p>With a sliding frame, the scan ends when the frame has passed the last change. With a frame from the partition's start,
 * it resumes from the totals of the row before, and ends at the first row past the last change whose totals are as they were.
 */
public final class FrameScan {
    private final WindowRows rows;
    private final ChangedPositions changed;
    private final Frame frame;
    private final FrameTotals totals;
    private final WindowRows.Cursor current;
    private final WindowRows.Cursor entering;
    private final WindowRows.@Nullable Cursor leaving;
    private WindowRow lastChange;

    public FrameScan(WindowRows rows, ChangedPositions changed) {
        this.rows = rows;
        this.changed = changed;
        this.frame = rows.plan.frame();
        this.totals = new FrameTotals(rows.plan, rows.types);
        WindowRow start = changed.take();
        this.lastChange = start;

        WindowRows.Cursor back = rows.before(start);
        WindowRow first = back.skipWhile(row -> rows.compare(start, row, frame.end()) <= 0, start);
        WindowRow previous = frame.start().isEmpty() ? back.peek() : null;
        WindowRow origin = origin(first, previous);
        this.current = rows.from(origin);
        this.entering = rows.from(origin);
        this.leaving = frame.start().isPresent() ? rows.from(origin) : null;
        WindowRow resumed = current.skipWhile(first::isAfter, origin);
        if (previous != null) {
            entering.skipWhile(row -> rows.compare(row, resumed, frame.end()) <= 0, origin);
            totals.load(previous.totals);
        }
    }

    /** The earliest row that a cursor will need. */
    private WindowRow origin(WindowRow first, @Nullable WindowRow previous) {
        if (frame.start().isPresent()) {
            return rows.before(first)
                    .skipWhile(row -> rows.compare(row, first, frame.start().get()) >= 0, first);
        }
        return previous == null
                ? first
                : rows.before(previous).skipWhile(row -> rows.compare(row, previous, frame.end()) > 0, previous);
    }

    /** Recomputes one row, and says whether the scan must go on. */
    public boolean step(WindowResult.Target target) {
        WindowRow row = current.takeIf(any -> true);
        if (row == null) {
            takeChangesThrough(null);
            return false;
        } else if (row.copies != 1) {
            throw ErrorCode.INTERNAL.error("a window has two rows that nothing tells apart");
        }
        entering.takeWhile(other -> rows.compare(other, row, frame.end()) <= 0, totals::add);
        if (leaving != null) {
            leaving.takeWhile(
                    other -> hasEntered(other)
                            && rows.compare(other, row, frame.start().orElseThrow()) < 0,
                    totals::remove);
        }
        boolean isAsItWas = publish(row, target);
        WindowRow ahead = entering.peek();
        takeChangesThrough(ahead == null || ahead.isAfter(row) ? ahead : row);
        WindowRow passed = leaving == null ? entering.last() : leaving.last();
        return !(isAsItWas && row.isAfter(lastChange) && passed != null && passed.isAfter(lastChange));
    }

    private boolean hasEntered(WindowRow row) {
        WindowRow last = entering.last();
        return last != null && !row.isAfter(last);
    }

    /** Says whether the row already had this outcome and these totals. */
    private boolean publish(WindowRow row, WindowResult.Target target) {
        WindowResult outcome = totals.outcome();
        byte[] running = leaving == null ? totals.save() : row.totals;
        if (!row.outcome.equals(Optional.of(outcome))) {
            row.outcome.ifPresent(old -> target.emit(row.cells(), old, -1));
            target.emit(row.cells(), outcome, 1);
        } else if (Arrays.equals(running, row.totals)) {
            return true;
        }
        row.outcome = Optional.of(outcome);
        row.totals = running;
        rows.save(row);
        return false;
    }

    /** @param limit a row, or null for the end of the partition */
    private void takeChangesThrough(@Nullable WindowRow limit) {
        while (!changed.isEmpty()
                && Arrays.equals(changed.first().partition, lastChange.partition)
                && (limit == null || !changed.first().isAfter(limit))) {
            lastChange = changed.take();
        }
    }
}
