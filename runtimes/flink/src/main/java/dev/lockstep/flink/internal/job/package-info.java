/** What every subtask knows: the job's settings, the flow cut into stages, and which errors a restart can mend. */
@NullMarked
package dev.lockstep.flink.internal.job;

import org.jspecify.annotations.NullMarked;
