/**
 * Hooks that an engine calls as it processes a transaction. Each kind forms a chain, in the order of registration.
 * They run under the engine's lock, so a slow one slows all, and none may call the engine. Imports only delta-format.
 */
@NullMarked
package dev.lockstep.core.intercept;

import org.jspecify.annotations.NullMarked;
