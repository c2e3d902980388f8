/**
 * The engine, which is synchronous. {@link dev.lockstep.core.internal.Engine} wires its parts together, and {@link
 * dev.lockstep.core.internal.LiveEngine} adds a lock and a thread. A transaction enters through {@code ingest}, and {@link
 * dev.lockstep.core.internal.pipeline.Pipeline} shows the rest of its way. This module imports all others but the connectors,
 * the servers and the command line.
 */
@NullMarked
package dev.lockstep.core.internal;

import org.jspecify.annotations.NullMarked;
