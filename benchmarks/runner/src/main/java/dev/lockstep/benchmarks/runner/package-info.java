/** Lockstep's Flink job on a MiniCluster, with an account of each subtask. */
@NullMarked
package dev.lockstep.benchmarks.runner;

import org.jspecify.annotations.NullMarked;
