/** The commands that print a store's rows, deltas and status. */
@NullMarked
package dev.lockstep.cli.internal.read;

import org.jspecify.annotations.NullMarked;
