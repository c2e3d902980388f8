package dev.lockstep.operators.internal;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.operators.internal.state.Counts;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.transaction.internal.NodeState;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the copies of each row. A new copy takes the next number, and a removed copy frees the highest.
 *
 * <p>State: each row's count.
 */
final class NumberCopies implements Operator {
    private static final byte[] NO_SUFFIX = {};

    private final RowCursor input;
    private final NodeState counts;
    private final BatchBuilder output;
    private final RowWriter cells = new RowWriter();
    private byte[] row = {};
    private long version;
    private long numbered;
    private long copies;

    NumberCopies(PassThrough.Copies plan, Operator input, NodeState counts) {
        this.input = new RowCursor(input);
        this.counts = counts;
        this.output = new BatchBuilder(plan.types());
    }

    @Override
    public @Nullable Batch next() {
        while (!output.isFull()) {
            if (numbered != copies) {
                boolean grows = numbered < copies;
                cells.putLong(grows ? ++numbered : numbered--);
                output.add(row, cells.finish(), version, grows ? 1 : -1);
            } else if (input.hasRow()) {
                row = input.encode();
                version = input.version();
                copies = Counts.add(counts, row, NO_SUFFIX, input.weight());
                numbered = copies - input.weight();
                input.advance();
            } else {
                break;
            }
        }
        return output.take();
    }
}
