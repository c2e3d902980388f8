package dev.lockstep.operators.internal.window;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.transaction.internal.NodeState;
import org.jspecify.annotations.Nullable;

/**
 * Window functions over one frame. The position of each changed row is noted. At the end of a version a {@link FrameScan}
 * recomputes the rows around each such position, and gives minus the old and plus the new of those whose results differ.
 *
 * <p>State: the rows of each partition in order, each with its results, and for a frame from the partition's start the
 * running totals behind them.
 */
public final class Window implements Operator {
    private final PassThrough.Window plan;
    private final RowCursor input;
    private final int[] partition;
    private final WindowRows rows;
    private final ChangedPositions changed;
    private final WeightedErrors faults;
    private final BatchBuilder output;
    private @Nullable FrameScan scan;
    private long version;

    public Window(PassThrough.Window plan, Operator input, NodeState rows, NodeState changed, WeightedErrors faults) {
        this.plan = plan;
        this.input = new RowCursor(input);
        this.partition = RowCursor.indexes(plan.partition());
        this.rows = new WindowRows(plan, rows);
        this.changed = new ChangedPositions(changed, this.rows);
        this.faults = faults;
        this.output = new BatchBuilder(plan.types());
    }

    @Override
    public @Nullable Batch next() {
        while (!output.isFull()) {
            if (scan != null) {
                scan = scan.step(this::emit) ? scan : null;
            } else if (input.hasRow() && (changed.isEmpty() || input.version() == version)) {
                absorbRow();
            } else if (!changed.isEmpty()) {
                scan = new FrameScan(rows, changed);
            } else {
                break;
            }
        }
        return output.take();
    }

    private void absorbRow() {
        version = input.version();
        WindowRow row = rows.find(
                input.key(partition), input.sortKey(plan.order()), input.sortKey(plan.ties()), input.encode());
        rows.addCopies(row, input.weight(), this::emit);
        changed.add(row);
        input.advance();
    }

    private void emit(byte[] row, WindowResult outcome, long weight) {
        if (outcome.isError()) {
            faults.add(outcome.error(), row, version, weight);
        } else {
            output.add(row, outcome.cells(), version, weight);
        }
    }
}
