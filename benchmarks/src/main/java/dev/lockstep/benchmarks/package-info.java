/** The {@code bench} command: runs the engines, compares their results and reports. It uses Lockstep as any user does. */
@NullMarked
package dev.lockstep.benchmarks;

import org.jspecify.annotations.NullMarked;
