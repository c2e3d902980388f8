package dev.lockstep.operators.internal;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.state.Counts;
import dev.lockstep.operators.internal.state.SortedRowKeys;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.transaction.internal.NodeState;
import dev.lockstep.transaction.internal.kv.Entry;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Holds rows back while a backfill loads its inputs, and then releases them in order. It stands before an operator
 * that would otherwise redo its work for each part, as a running sum does for every row that is not the last.
 *
 * <p>State, during a backfill: the net weight of each row, and how far they have been released.
 */
final class BackfillBarrier implements Operator {
    private static final byte[] ROWS = {0};
    private static final byte[] PROGRESS = {1};
    private static final byte[] NO_BYTES = {};

    private final RowCursor input;
    private final List<SortKey> order;
    private final NodeState state;
    private final BatchBuilder output;
    private Iterator<Entry> leaving = Collections.emptyIterator();
    private long rowsLeft;
    private byte[] lastKey = NO_BYTES;

    BackfillBarrier(Operator input, List<Type> types, List<SortKey> order, NodeState state) {
        this.input = new RowCursor(input);
        this.order = order;
        this.state = state;
        this.output = new BatchBuilder(types);
    }

    /**
     * Lets about {@code rows} rows go in this run, and returns whether it still holds any. All of its input must have
     * been loaded.
     */
    boolean release(long rows) {
        leaving = state.range(ROWS, Objects.requireNonNullElse(state.get(PROGRESS, NO_BYTES), NO_BYTES), null);
        rowsLeft = rows;
        return leaving.hasNext();
    }

    @Override
    public @Nullable Batch next() {
        for (; input.hasRow(); input.advance()) {
            Counts.add(state, ROWS, SortedRowKeys.of(input.sortKey(order), input.encode()), input.weight());
        }
        while (!output.isFull() && leaving.hasNext()) {
            Entry entry = leaving.next();
            byte[] key = SortedRowKeys.sortKey(entry.key());
            // The next run resumes at this key, so that it does not scan the tombstones of the rows that have left.
            state.set(PROGRESS, NO_BYTES, entry.key());
            // Rows with equal sort keys leave together, because each of them can change a window's results for all.
            if (rowsLeft-- <= 0 && (order.isEmpty() || !Arrays.equals(key, lastKey))) {
                leaving = Collections.emptyIterator();
            } else {
                output.add(SortedRowKeys.row(entry.key()), 0, Counts.of(entry));
                state.remove(ROWS, entry.key());
                lastKey = key;
            }
        }
        return output.take();
    }
}
