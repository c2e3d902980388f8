/**
 * The names, manifests and envelopes of docs/reference/delta-format.md, both ways. The sink writes with these classes.
 */
@NullMarked
package dev.lockstep.kafka.consumer.internal.wire;

import org.jspecify.annotations.NullMarked;
