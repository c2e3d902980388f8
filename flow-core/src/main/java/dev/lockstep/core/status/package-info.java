/**
 * Immutable records that say how a store's views stand and how an engine is doing. {@link
 * dev.lockstep.core.FlowStore#status} and {@link dev.lockstep.core.FlowEngine#health} give them.
 */
@NullMarked
package dev.lockstep.core.status;

import org.jspecify.annotations.NullMarked;
