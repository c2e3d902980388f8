package dev.lockstep.plan.internal;

import dev.lockstep.expressions.internal.Evaluator;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.block.SortKeys;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Type;
import java.util.List;

/**
 * A view's ORDER BY, which matters only where its rows are shown.
 *
 * @param keys the sort keys, up to the first that cannot be computed from the view's columns. Their column numbers are
 *     indexes into {@code values}.
 * @param values expressions over the view's columns
 * @param isWhole whether every key of the ORDER BY is there
 */
public record ShownOrder(List<SortKey> keys, List<Expression> values, boolean isWhole) {
    /** Bytes that sort as the row does. */
    public byte[] keyOf(byte[] row, List<Type> types) {
        Evaluator evaluator = new Evaluator(Batch.of(types, row));
        SortKeys bytes = new SortKeys();
        for (SortKey key : keys) {
            Block value = evaluator.evaluate(values.get(key.column()));
            LockstepException error = value.error(0);
            if (error != null) {
                throw error;
            }
            key.write(value, 0, bytes);
        }
        return bytes.finish();
    }
}
