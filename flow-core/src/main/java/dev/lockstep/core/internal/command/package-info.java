/**
 * Carries out the calls of {@code FlowStore} and {@code StoreClient}. Each is written once, over a {@link
 * dev.lockstep.core.internal.command.StoreBackend}, which hides whether the engine is in this process, in another, or stopped.
 */
@NullMarked
package dev.lockstep.core.internal.command;

import org.jspecify.annotations.NullMarked;
