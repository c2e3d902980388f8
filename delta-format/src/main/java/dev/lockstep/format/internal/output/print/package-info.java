/** Prints rows and deltas for the command: as a table, as CSV, or through the JSON and Arrow outputs. */
@NullMarked
package dev.lockstep.format.internal.output.print;

import org.jspecify.annotations.NullMarked;
