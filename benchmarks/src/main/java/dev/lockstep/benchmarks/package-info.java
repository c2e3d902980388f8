/** The {@code bench} command: runs the engines, compares their results and reports. It imports no other module. */
@NullMarked
package dev.lockstep.benchmarks;

import org.jspecify.annotations.NullMarked;
