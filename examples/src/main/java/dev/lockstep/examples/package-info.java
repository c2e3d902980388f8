/** Programs that use only Lockstep's public packages. */
@NullMarked
package dev.lockstep.examples;

import org.jspecify.annotations.NullMarked;
