/** The comparison and selection loops, on the Vector API and as portable twins. Imports nothing of Lockstep. */
@NullMarked
package dev.lockstep.expressions.internal.kernel;

import org.jspecify.annotations.NullMarked;
