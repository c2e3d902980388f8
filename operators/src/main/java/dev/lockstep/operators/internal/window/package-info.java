/**
 * The rows of a window in order, and the scan that recomputes those near a change. Imports the plan, blocks,
 * aggregates and state.
 */
@NullMarked
package dev.lockstep.operators.internal.window;

import org.jspecify.annotations.NullMarked;
