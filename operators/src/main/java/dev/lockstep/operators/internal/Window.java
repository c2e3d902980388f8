package dev.lockstep.operators.internal;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.operators.internal.window.Marks;
import dev.lockstep.operators.internal.window.Outcome;
import dev.lockstep.operators.internal.window.Sweep;
import dev.lockstep.operators.internal.window.WindowRow;
import dev.lockstep.operators.internal.window.WindowRows;
import dev.lockstep.plan.internal.Relay;
import dev.lockstep.transaction.internal.NodeState;
import org.jspecify.annotations.Nullable;

/**
 * Window functions over one frame. Each changed row leaves a mark. At the end of a version a {@link Sweep} recomputes the
 * rows around each mark, and gives minus the old and plus the new of those whose results differ.
 *
 * <p>State: the rows of each partition in order, each with its results, and for a frame from the partition's start the
 * running totals behind them.
 */
final class Window implements Operator {
    private final Relay.Window plan;
    private final Input input;
    private final int[] partition;
    private final WindowRows rows;
    private final Marks marks;
    private final Faults faults;
    private final BatchBuilder output;
    private @Nullable Sweep sweep;
    private long version;

    Window(Relay.Window plan, Operator input, NodeState rows, NodeState marks, Faults faults) {
        this.plan = plan;
        this.input = new Input(input);
        this.partition = Input.indexes(plan.partition());
        this.rows = new WindowRows(plan, rows);
        this.marks = new Marks(marks, this.rows);
        this.faults = faults;
        this.output = new BatchBuilder(plan.types());
    }

    @Override
    public @Nullable Batch next() {
        while (!output.isFull()) {
            if (sweep != null) {
                sweep = sweep.step(this::emit) ? sweep : null;
            } else if (input.hasRow() && (marks.isEmpty() || input.version() == version)) {
                absorbRow();
            } else if (!marks.isEmpty()) {
                sweep = new Sweep(rows, marks);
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
        marks.add(row);
        input.advance();
    }

    private void emit(byte[] row, Outcome outcome, long weight) {
        if (outcome.isError()) {
            faults.add(outcome.error(), row, version, weight);
        } else {
            output.add(row, outcome.cells(), version, weight);
        }
    }
}
