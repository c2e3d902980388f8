package dev.lockstep.expressions.internal;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.block.LongBlock;
import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.type.Type;
import java.util.Arrays;

/** Evaluates expressions over one batch, a column at a time. Errors stay in their rows of the result. */
public final class Evaluator {
    private final Batch batch;
    private final int size;

    public Evaluator(Batch batch) {
        this.batch = batch;
        this.size = batch.size();
    }

    /** The value of an expression that reads no column. Throws its error, if it has one. */
    public static Expression.Literal constant(Expression expression) {
        Block result = new Evaluator(Batch.singleRow(0)).evaluate(expression);
        LockstepException error = result.error(0);
        if (error != null) {
            throw error;
        }
        return Expression.Literal.of(result.isNull(0) ? null : result.get(0), expression.type());
    }

    public Block evaluate(Expression expression) {
        if (expression instanceof Expression.ColumnRef column) {
            return batch.column(column.index());
        } else if (expression instanceof Expression.Literal literal) {
            return repeat(literal);
        } else if (expression instanceof Expression.Failure failure) {
            return fail(failure);
        } else if (expression instanceof Expression.Parameter) {
            throw new IllegalArgumentException("a parameter has no value: " + expression);
        } else if (expression instanceof Expression.Call call && CollationKeys.areCompared(call)) {
            return compareCollated(call);
        }
        Block[] operands = new Block[expression.operands().size()];
        Arrays.setAll(operands, i -> evaluate(expression.operands().get(i)));
        if (expression instanceof Expression.Call call) {
            return call.function().apply(call.operands(), operands, size);
        } else if (expression instanceof Expression.Cast cast) {
            return Casts.apply(operands[0], cast.operand().type(), cast.type(), cast.zone(), size);
        } else if (expression instanceof Expression.IsNull) {
            return isNull(operands[0]);
        } else if (expression instanceof Expression.Same) {
            return same(operands[0], operands[1]);
        } else if (expression instanceof Expression.Case) {
            return choose(operands, expression.type());
        } else if (expression instanceof Expression.Coalesce) {
            return coalesce(operands, expression.type());
        }
        return connect(operands, expression instanceof Expression.Or ? 1 : 0);
    }

    private Block compareCollated(Expression.Call call) {
        Expression leftKey = call.operands().get(0);
        Expression rightKey = call.operands().get(1);
        return CollationKeys.compare(
                Comparison.of(call.function().name()).orElseThrow(),
                evaluate(leftKey.operands().get(0)),
                evaluate(rightKey.operands().get(0)),
                CollationKeys.orderOf(leftKey).orElseThrow(),
                size);
    }

    private Block repeat(Expression.Literal literal) {
        Block result = Block.of(literal.type().layout(), size);
        Object value = literal.value();
        if (value == null) {
            result.setNull(0);
        } else {
            result.set(0, value);
        }
        result.repeatFirstRow();
        return result;
    }

    private Block fail(Expression.Failure failure) {
        Block result = Block.of(failure.type().layout(), size);
        LockstepException error = failure.code().error(failure.message());
        for (int row = 0; row < size; row++) {
            result.fail(row, error);
        }
        return result;
    }

    private Block isNull(Block operand) {
        LongBlock result = new LongBlock(size);
        for (int row = 0; row < size; row++) {
            result.values()[row] = operand.isNull(row) ? 1 : 0;
            passError(operand, result, row);
        }
        return result;
    }

    private Block same(Block left, Block right) {
        LongBlock result = new LongBlock(size);
        KeyWriter keys = new KeyWriter();
        for (int row = 0; row < size; row++) {
            left.writeKey(row, keys);
            byte[] leftKey = keys.finish();
            right.writeKey(row, keys);
            result.values()[row] = Arrays.equals(leftKey, keys.finish()) ? 1 : 0;
            passError(left, result, row);
            passError(right, result, row);
        }
        return result;
    }

    /** AND and OR are one rule: the decisive truth wins, then an error, then null. */
    private Block connect(Block[] operands, long decisive) {
        LongBlock result = new LongBlock(size);
        for (int row = 0; row < size; row++) {
            boolean decided = false;
            for (Block operand : operands) {
                decided |= !operand.isNull(row) && ColumnLoop.longs(operand)[row] == decisive;
            }
            result.values()[row] = decided ? decisive : decisive ^ 1;
            for (int i = 0; !decided && i < operands.length; i++) {
                if (operands[i].isNull(row)) {
                    result.copy(row, operands[i], row);
                }
            }
        }
        return result;
    }

    private Block choose(Block[] operands, Type type) {
        Block result = Block.of(type.layout(), size);
        int otherwise = operands.length - 1;
        for (int row = 0; row < size; row++) {
            int when = 0;
            while (when < otherwise && !isTrueOrFailed(operands[when], row)) {
                when += 2;
            }
            passError(operands[when], result, row);
            result.copy(row, operands[Math.min(when + 1, otherwise)], row);
        }
        return result;
    }

    private Block coalesce(Block[] operands, Type type) {
        Block result = Block.of(type.layout(), size);
        for (int row = 0; row < size; row++) {
            int first = 0;
            while (first < operands.length - 1 && operands[first].isNull(row) && operands[first].error(row) == null) {
                first++;
            }
            result.copy(row, operands[first], row);
        }
        return result;
    }

    /** Whether a condition lets a row go on, to be kept or to have its error reported. */
    public static boolean isTrueOrFailed(Block condition, int row) {
        return condition.isNull(row) ? condition.error(row) != null : ColumnLoop.longs(condition)[row] == 1;
    }

    private static void passError(Block from, Block to, int row) {
        LockstepException error = from.error(row);
        if (error != null) {
            to.fail(row, error);
        }
    }
}
