/** The catalogue of errors, and the one exception that carries them. Later releases add codes and facts. */
@NullMarked
package dev.lockstep.format.error;

import org.jspecify.annotations.NullMarked;
