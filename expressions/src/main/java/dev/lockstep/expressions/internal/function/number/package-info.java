/** Arithmetic and mathematical functions of integers, numerics and floats. */
@NullMarked
package dev.lockstep.expressions.internal.function.number;

import org.jspecify.annotations.NullMarked;
