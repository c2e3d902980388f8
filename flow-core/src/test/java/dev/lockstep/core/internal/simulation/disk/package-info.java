/**
 * A file system in memory that crashes, forgets what was not synced and fills up, all by seed. Start at {@code
 * SimulatedDisk}. Imports nothing of the engine.
 */
@NullMarked
package dev.lockstep.core.internal.simulation.disk;

import org.jspecify.annotations.NullMarked;
