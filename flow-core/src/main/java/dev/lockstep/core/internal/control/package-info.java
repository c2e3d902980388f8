/**
 * How a command reaches a store: through the running engine's socket, or by opening the stopped store itself. Either way a
 * {@code EngineControl} carries it out. Imports the engine.
 */
@NullMarked
package dev.lockstep.core.internal.control;

import org.jspecify.annotations.NullMarked;
