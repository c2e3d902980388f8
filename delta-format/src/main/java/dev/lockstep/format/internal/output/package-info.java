/** Rows and deltas as JSON lines and as Arrow IPC streams. Imports the deltas, rows and types. */
@NullMarked
package dev.lockstep.format.internal.output;

import org.jspecify.annotations.NullMarked;
