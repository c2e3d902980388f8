/** Reads the files that a command is given. */
@NullMarked
package dev.lockstep.core.internal.input;

import org.jspecify.annotations.NullMarked;
