/** From the records of a view's two topics to its deltas and revisions. The sink reads its own past with these classes. */
@NullMarked
package dev.lockstep.kafka.consumer.internal.read;

import org.jspecify.annotations.NullMarked;
