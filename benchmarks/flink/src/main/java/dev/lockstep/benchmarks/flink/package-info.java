/** The peer's process: Flink SQL and a sink that keeps the final rows. Built only under {@code -Pbench}. */
@NullMarked
package dev.lockstep.benchmarks.flink;

import org.jspecify.annotations.NullMarked;
