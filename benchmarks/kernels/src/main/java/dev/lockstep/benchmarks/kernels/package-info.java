/** JMH benchmarks of the operators' kernels. */
@NullMarked
package dev.lockstep.benchmarks.kernels;

import org.jspecify.annotations.NullMarked;
