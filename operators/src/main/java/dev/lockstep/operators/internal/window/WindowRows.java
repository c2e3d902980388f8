package dev.lockstep.operators.internal.window;

import dev.lockstep.expressions.internal.block.SortKeys;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Frame;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.transaction.internal.NodeState;
import dev.lockstep.transaction.internal.kv.Entry;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The stored rows of one window, with cursors over them and their positions relative to a frame. */
public final class WindowRows {
    private static final byte[] FIRST = {};

    final PassThrough.Window plan;
    final List<Type> types;
    private final NodeState state;
    private final SortKeys keys = new SortKeys();

    public WindowRows(PassThrough.Window plan, NodeState state) {
        this.plan = plan;
        this.types = plan.input().types();
        this.state = state;
    }

    /** The row as it is stored, or without copies. */
    public WindowRow find(byte[] partition, byte[] peerKey, byte[] ties, byte[] cells) {
        byte[] suffix =
                new ByteSink().putRaw(peerKey).putRaw(ties).putRaw(cells).take();
        return state.loadOrCreate(
                partition,
                suffix,
                in -> WindowRow.read(types, partition, suffix, in),
                () -> new WindowRow(types, partition, suffix, peerKey.length, peerKey.length + ties.length));
    }

    /**
     * Adds or removes copies of a row. A removal takes the row's result back at once. A new row gets its result from a
     * {@link FrameScan}.
     */
    public void addCopies(WindowRow row, long weight, WindowResult.Target target) {
        row.copies = Math.addExact(row.copies, weight);
        if (row.copies == 0) {
            row.outcome.ifPresent(outcome -> target.emit(row.cells(), outcome, -1));
            state.remove(row.partition, row.suffix);
        } else {
            save(row);
        }
    }

    void save(WindowRow row) {
        state.set(row.partition, row.suffix, row.value());
    }

    /** Whether a row lies before an edge of another's frame (negative), on it, or after it. Both have their places. */
    int compare(WindowRow row, WindowRow owner, Frame.Edge edge) {
        if (edge instanceof Frame.Steps steps) {
            return Long.compare(row.place - owner.place, steps.count());
        }
        SortKey order = plan.order().get(0);
        order.write(owner.columns().column(((Frame.Value) edge).column()), 0, keys);
        return row.comparePeerKey(keys.finish());
    }

    /** The rows before one, nearest first, with their places as seen from it. */
    Cursor before(WindowRow anchor) {
        return new Cursor(anchor, -1, state.reverseRange(anchor.partition, FIRST, anchor.suffix));
    }

    /** The rows from one on. All cursors from the same row give the same places. */
    Cursor from(WindowRow origin) {
        return new Cursor(origin, 1, state.range(origin.partition, origin.suffix, null));
    }

    /** Walks a partition in one direction, and counts its steps. */
    final class Cursor {
        private final int direction;
        private final Iterator<Entry> entries;
        private @Nullable WindowRow last;
        private @Nullable WindowRow next;

        private Cursor(WindowRow anchor, int direction, Iterator<Entry> entries) {
            this.direction = direction;
            this.entries = entries;
            this.next = fetch(anchor);
        }

        private @Nullable WindowRow fetch(WindowRow neighbour) {
            if (!entries.hasNext()) {
                return null;
            }
            Entry entry = entries.next();
            WindowRow row = WindowRow.read(types, neighbour.partition, entry.key(), new ByteSource(entry.value()));
            row.place = neighbour.place + (plan.frame().countsPeers() && row.isPeerOf(neighbour) ? 0 : direction);
            return row;
        }

        @Nullable
        WindowRow peek() {
            return next;
        }

        /** The row that it passed last. */
        @Nullable
        WindowRow last() {
            return last;
        }

        /** Passes the next row and gives it, if there is one that meets a test. */
        @Nullable
        WindowRow takeIf(Predicate<WindowRow> test) {
            WindowRow row = next;
            if (row == null || !test.test(row)) {
                return null;
            }
            last = row;
            next = fetch(row);
            return row;
        }

        void takeWhile(Predicate<WindowRow> test, Consumer<WindowRow> action) {
            for (WindowRow row = takeIf(test); row != null; row = takeIf(test)) {
                action.accept(row);
            }
        }

        /** Passes the rows that meet a test, and gives the last of them, or else {@code otherwise}. */
        WindowRow skipWhile(Predicate<WindowRow> test, WindowRow otherwise) {
            takeWhile(test, row -> {});
            return last == null ? otherwise : last;
        }
    }
}
