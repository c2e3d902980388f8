/** Samples a running engine's state, for status and metrics. */
@NullMarked
package dev.lockstep.core.internal.probe;

import org.jspecify.annotations.NullMarked;
