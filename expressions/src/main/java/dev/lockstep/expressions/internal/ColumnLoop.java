package dev.lockstep.expressions.internal;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.block.BytesBlock;
import dev.lockstep.expressions.internal.block.DoubleBlock;
import dev.lockstep.expressions.internal.block.LongBlock;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Layout;
import java.util.function.BiFunction;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

/** Computes a function for a whole column. The factories turn a function of one row into such a loop. */
@FunctionalInterface
public interface ColumnLoop {
    /** Fills the rows of {@code result} that are not null yet. */
    void fill(Block[] arguments, Block result, int size);

    default Block apply(Block[] arguments, Layout layout, int size) {
        Block result = Block.of(layout, size);
        for (Block argument : arguments) {
            result.inheritGaps(argument, size);
        }
        fill(arguments, result, size);
        return result;
    }

    /** As {@link #apply}, for a function that looks at null arguments itself. Only their errors pass through. */
    default Block applyToNulls(Block[] arguments, Layout layout, int size) {
        Block result = Block.of(layout, size);
        for (Block argument : arguments) {
            result.inheritErrors(argument, size);
        }
        fill(arguments, result, size);
        return result;
    }

    /** Computes one row whose arguments are not null, or throws its error. */
    @FunctionalInterface
    interface Row {
        void fill(Block[] arguments, Block result, int row);
    }

    static ColumnLoop rows(Row function) {
        return (arguments, result, size) -> {
            for (int row = 0; row < size; row++) {
                try {
                    if (!result.isNull(row)) {
                        function.fill(arguments, result, row);
                    }
                } catch (LockstepException e) {
                    result.fail(row, e);
                }
                if (result instanceof BytesBlock values && !values.isNull(row)) {
                    ValueByteLimit.spend(values.get(row).length);
                }
            }
        };
    }

    static ColumnLoop ofLong(LongUnaryOperator function) {
        return rows((in, out, row) -> longs(out)[row] = function.applyAsLong(longs(in[0])[row]));
    }

    static ColumnLoop ofLongs(LongBinaryOperator function) {
        return rows((in, out, row) -> longs(out)[row] = function.applyAsLong(longs(in[0])[row], longs(in[1])[row]));
    }

    static ColumnLoop ofDoubles(DoubleBinaryOperator function) {
        return rows(
                (in, out, row) -> doubles(out)[row] = function.applyAsDouble(doubles(in[0])[row], doubles(in[1])[row]));
    }

    /** A function of one boxed value, for what is too rare to need a primitive loop. */
    static ColumnLoop ofValue(UnaryOperator<Object> function) {
        return rows((in, out, row) -> out.set(row, function.apply(in[0].get(row))));
    }

    static ColumnLoop ofBytes(BiFunction<byte[], byte[], Object> function) {
        return rows((in, out, row) -> out.set(row, function.apply((byte[]) in[0].get(row), (byte[]) in[1].get(row))));
    }

    static long[] longs(Block block) {
        return ((LongBlock) block).values();
    }

    static double[] doubles(Block block) {
        return ((DoubleBlock) block).values();
    }
}
