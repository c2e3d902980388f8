/**
 * Lockstep inside your own program. Start at {@link dev.lockstep.core.FlowEngine}. It never ends the process and sets up no
 * logging. Imports the engine.
 */
@NullMarked
package dev.lockstep.core;

import org.jspecify.annotations.NullMarked;
