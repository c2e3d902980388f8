/**
 * Hooks into an engine's way of a transaction. Each kind forms a chain, in the order of registration. They run while the
 * engine is held, so a slow one slows all, and none may call the engine. Imports only delta-format.
 */
@NullMarked
package dev.lockstep.core.intercept;

import org.jspecify.annotations.NullMarked;
