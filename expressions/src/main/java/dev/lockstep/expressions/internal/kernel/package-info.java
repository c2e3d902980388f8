/** The comparison and selection loops, on the Vector API and in plain Java. Imports nothing of Lockstep. */
@NullMarked
package dev.lockstep.expressions.internal.kernel;

import org.jspecify.annotations.NullMarked;
