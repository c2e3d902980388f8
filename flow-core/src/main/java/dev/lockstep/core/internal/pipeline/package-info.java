/** Takes a committed transaction from the log to the readers, and keeps the catalog and the checkpoints in step with the log.
 * Start at {@link dev.lockstep.core.internal.pipeline.Pipeline}. */
@NullMarked
package dev.lockstep.core.internal.pipeline;

import org.jspecify.annotations.NullMarked;
