package dev.lockstep.operators.internal.window;

import dev.lockstep.operators.internal.aggregate.Total;

/** One call over a frame that moves forward. Rows leave a frame in the order in which they came. */
interface FrameTotal extends Total {
    void add(WindowRow row);

    void remove(WindowRow row);
}
