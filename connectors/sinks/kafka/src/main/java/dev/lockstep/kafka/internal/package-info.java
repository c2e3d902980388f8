/** The sink. Start at {@link dev.lockstep.kafka.internal.ViewPublisher}, whose header says why nothing is sent twice. */
@NullMarked
package dev.lockstep.kafka.internal;

import org.jspecify.annotations.NullMarked;
