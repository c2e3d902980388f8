package dev.lockstep.operators.internal.window;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.plan.internal.Frame;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Recomputes a stretch of a partition, from the first row whose frame reaches a mark. Three cursors go forward: one on the
 * row in hand, one that adds rows to its frame, and one that takes them out. Marks that they meet are dealt with on the way.
 *
 * <p>A sliding frame is done when it has left the last mark behind. A frame from the partition's start resumes from the
 * totals of the row before, and is done when, past the last mark, it finds a row's totals as they were.
 */
public final class Sweep {
    private final WindowRows rows;
    private final Marks marks;
    private final Frame frame;
    private final FrameTotals totals;
    private final WindowRows.Cursor current;
    private final WindowRows.Cursor entering;
    private final WindowRows.@Nullable Cursor leaving;
    private WindowRow mark;

    public Sweep(WindowRows rows, Marks marks) {
        this.rows = rows;
        this.marks = marks;
        this.frame = rows.plan.frame();
        this.totals = new FrameTotals(rows.plan, rows.types);
        WindowRow start = marks.take();
        this.mark = start;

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

    /** Recomputes one row, and says whether the sweep must go on. */
    public boolean step(Outcome.Target target) {
        WindowRow row = current.takeIf(any -> true);
        if (row == null) {
            takeMarksThrough(null);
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
        takeMarksThrough(ahead == null || ahead.isAfter(row) ? ahead : row);
        WindowRow passed = leaving == null ? entering.last() : leaving.last();
        return !(isAsItWas && row.isAfter(mark) && passed != null && passed.isAfter(mark));
    }

    private boolean hasEntered(WindowRow row) {
        WindowRow last = entering.last();
        return last != null && !row.isAfter(last);
    }

    /** Says whether the row already had this outcome and these totals. */
    private boolean publish(WindowRow row, Outcome.Target target) {
        Outcome outcome = totals.outcome();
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
    private void takeMarksThrough(@Nullable WindowRow limit) {
        while (!marks.isEmpty()
                && Arrays.equals(marks.first().partition, mark.partition)
                && (limit == null || !marks.first().isAfter(limit))) {
            mark = marks.take();
        }
    }
}
