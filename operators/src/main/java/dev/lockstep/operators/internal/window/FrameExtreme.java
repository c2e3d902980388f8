package dev.lockstep.operators.internal.window;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.block.SortKeys;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.transaction.internal.kv.Entry;
import java.util.ArrayDeque;
import java.util.Arrays;

/**
 * MIN and MAX over a sliding frame, by a monotonic queue. It keeps the values that no later one beats, so the first of
 * them is the extreme.
 */
final class FrameExtreme implements FrameTotal {
    private final int column;
    private final boolean greatest;
    private final boolean slides;
    private final TextOrder collation;
    private final SortKeys keys = new SortKeys();
    private final RowWriter cells = new RowWriter();

    /** Each is a key that is lower for a better value, and its cell. */
    private final ArrayDeque<Entry> candidates = new ArrayDeque<>();

    FrameExtreme(AggregateCall call, boolean slides) {
        this.column = call.arguments().get(0);
        this.greatest = call.function() == AggregateFunction.MAX;
        this.slides = slides;
        this.collation = call.collation();
    }

    @Override
    public void add(WindowRow row) {
        Entry candidate = candidate(row);
        while (!candidates.isEmpty()
                && Arrays.compareUnsigned(candidate.key(), candidates.getLast().key()) < 0) {
            candidates.removeLast();
        }
        if (slides || candidates.isEmpty()) {
            candidates.addLast(candidate);
        }
    }

    @Override
    public void remove(WindowRow row) {
        if (Arrays.equals(candidate(row).key(), candidates.getFirst().key())) {
            candidates.removeFirst();
        }
    }

    /** Among equal values the least bytes win, as they do in a group. */
    private Entry candidate(WindowRow row) {
        Block value = row.columns().column(column);
        keys.put(value, 0, greatest, false, collation);
        value.writeCell(0, cells);
        byte[] cell = cells.finish();
        return new Entry(new ByteSink().putRaw(keys.finish()).putRaw(cell).take(), cell);
    }

    @Override
    public void writeResult(RowWriter out) {
        if (candidates.isEmpty()) {
            out.putNull();
        } else {
            byte[] cell = candidates.getFirst().value();
            out.putCells(cell, 0, cell.length);
        }
    }

    @Override
    public void save(ByteSink out) {
        out.putList(candidates, candidate -> out.putBytes(candidate.key()).putBytes(candidate.value()));
    }

    @Override
    public void load(ByteSource in) {
        candidates.addAll(in.getList(() -> new Entry(in.getBytes(), in.getBytes())));
    }
}
