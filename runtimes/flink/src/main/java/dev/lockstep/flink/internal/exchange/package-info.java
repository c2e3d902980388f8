/** How rows travel between subtasks: in parcels, a run at a time. */
@NullMarked
package dev.lockstep.flink.internal.exchange;

import org.jspecify.annotations.NullMarked;
