package dev.lockstep.operators.internal;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.state.Counts;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.operators.internal.stream.RowCursor;
import dev.lockstep.operators.internal.stream.WeightedErrors;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.transaction.internal.NodeState;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Passes on all changes, and keeps an error for each row beyond the first of its key.
 *
 * <p>State: each key's count.
 */
final class Unique implements Operator {
    private static final byte[] NO_SUFFIX = {};

    private final RowCursor input;
    private final int[] key;
    private final RowKeys described;
    private final NodeState counts;
    private final WeightedErrors faults;
    private final BatchBuilder output;

    Unique(PassThrough.Unique plan, Operator input, NodeState counts, WeightedErrors faults) {
        List<Type> types = plan.types();
        this.input = new RowCursor(input);
        this.key = RowCursor.indexes(plan.key());
        this.described = new RowKeys(new Schema(
                Lists.map(
                        Lists.range(0, key.length), i -> new Column(plan.names().get(i), types.get(key[i]), true)),
                Optional.empty()));
        this.counts = counts;
        this.faults = faults;
        this.output = new BatchBuilder(types);
    }

    @Override
    public @Nullable Batch next() {
        for (; !output.isFull() && input.hasRow(); input.advance()) {
            byte[] value = input.key(key);
            long count = Counts.add(counts, value, NO_SUFFIX, input.weight());
            long moreDuplicates = Math.max(1, count) - Math.max(1, count - input.weight());
            if (moreDuplicates != 0) {
                LockstepException error = ErrorCode.DUPLICATE_VIEW_KEY.error(
                        "two rows have the key " + described.describe(input.encode(key)));
                faults.addAs(value, error, input.version(), moreDuplicates);
            }
            output.add(input.encode(), input.version(), input.weight());
        }
        return output.take();
    }
}
