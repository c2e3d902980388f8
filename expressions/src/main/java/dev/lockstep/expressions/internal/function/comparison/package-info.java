/** The six comparisons for every type, with {@code greatest} and {@code least}. */
@NullMarked
package dev.lockstep.expressions.internal.function.comparison;

import org.jspecify.annotations.NullMarked;
