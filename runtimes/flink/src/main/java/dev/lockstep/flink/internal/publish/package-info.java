/** Makes revisions of the layers' rows, and delivers them after a checkpoint. */
@NullMarked
package dev.lockstep.flink.internal.publish;

import org.jspecify.annotations.NullMarked;
