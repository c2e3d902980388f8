/** Decides which history is no longer needed, and deletes its files. */
@NullMarked
package dev.lockstep.core.internal.retention;

import org.jspecify.annotations.NullMarked;
