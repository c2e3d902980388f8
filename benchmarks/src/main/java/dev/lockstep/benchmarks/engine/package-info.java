/** The measured engines, each a child process behind its command line, and the meter that they run under. */
@NullMarked
package dev.lockstep.benchmarks.engine;

import org.jspecify.annotations.NullMarked;
