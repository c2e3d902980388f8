/** Flink SQL over its PostgreSQL CDC connector, as a peer of the live trial. */
@NullMarked
package dev.lockstep.benchmarks.cdc;

import org.jspecify.annotations.NullMarked;
