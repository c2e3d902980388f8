package dev.lockstep.operators.internal.stream;

import dev.lockstep.expressions.internal.block.Batch;
import org.jspecify.annotations.Nullable;

/**
 * Gives the changes of its result for one span of versions. It pulls from its inputs a batch at a time, so neither a
 * transaction nor its effect has to fit in memory.
 */
@FunctionalInterface
public interface Operator {
    /** The next rows, never none, or null once the span is done and all state is written. */
    @Nullable
    Batch next();
}
