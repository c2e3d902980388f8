/** Tables and operator state in Flink's keyed state, divided into shards. */
@NullMarked
package dev.lockstep.flink.internal.state;

import org.jspecify.annotations.NullMarked;
