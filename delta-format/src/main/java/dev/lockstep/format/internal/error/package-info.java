/** The catalogue of errors, and the one exception that carries them. Imports nothing of Lockstep. */
@NullMarked
package dev.lockstep.format.internal.error;

import org.jspecify.annotations.NullMarked;
