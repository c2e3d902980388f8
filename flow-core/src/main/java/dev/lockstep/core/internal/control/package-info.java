/**
 * How a command reaches a store: through the running engine's socket, by opening the stopped store itself, or from the engine's
 * own program. In each case an {@link dev.lockstep.core.internal.control.EngineControl} carries it out.
 */
@NullMarked
package dev.lockstep.core.internal.control;

import org.jspecify.annotations.NullMarked;
