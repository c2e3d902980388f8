package dev.lockstep.operators.internal.aggregate;

import dev.lockstep.expressions.internal.block.Block;

/** An accumulator whose state usually fits a few longs, so that many groups can share one array. All zeros is the empty state. */
interface FlatAccumulator extends Accumulator {
    int words();

    /** Adds to the state at a place in an array. If the result would not fit there, it does nothing and gives false. */
    boolean addFlat(long[] words, int at, Block values, int row, long weight);

    /** Replaces this accumulator's state, which must be one that fits, with that in an array. */
    void unpack(long[] words, int at);

    /** Writes this accumulator's state over an empty one in an array, or gives false if it does not fit. */
    boolean pack(long[] words, int at);
}
