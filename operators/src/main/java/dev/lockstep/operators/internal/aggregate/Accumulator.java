package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.block.LongBlock;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Layout;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.plan.internal.UserAggregate;
import java.util.List;

/** The total of an aggregate of one argument. */
public interface Accumulator extends Total {
    /** What {@code count(*)} counts: a value that is never null. */
    Block ANY_ROW = new LongBlock(1);

    /** Takes copies of a value that is not null, or with a negative weight takes them back. */
    void add(Block values, int row, long weight);

    /** The accumulator of a call that need not keep its values to take one back. */
    static Accumulator invertible(AggregateCall call, List<Type> inputTypes) {
        if (call.function() instanceof UserAggregate user) {
            return new UserAccumulator(user);
        }
        Kind result = call.type(inputTypes).kind();
        AggregateFunction function = (AggregateFunction) call.function();
        boolean average = function == AggregateFunction.AVG;
        return switch (function) {
            case COUNT -> new Count();
            case SUM, AVG ->
                result == Kind.INTERVAL
                        ? new IntervalSum(average)
                        : result.layout() == Layout.DOUBLE
                                ? new FloatSum(average, result)
                                : new ExactSum(average, result);
            case BOOL_AND, BOOL_OR -> new BooleanCounts(function == AggregateFunction.BOOL_AND);
            case VAR_SAMP, VAR_POP, STDDEV_SAMP, STDDEV_POP -> new Variance(function, result);
            case MIN, MAX, STRING_AGG, ARRAY_AGG, JSONB_AGG, JSONB_OBJECT_AGG, JSON_AGG, JSON_OBJECT_AGG ->
                throw new IllegalArgumentException(function + " needs its values");
        };
    }
}
