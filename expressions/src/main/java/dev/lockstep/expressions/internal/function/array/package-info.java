/** The functions that build, search and expand arrays, and {@code generate_series}. */
@NullMarked
package dev.lockstep.expressions.internal.function.array;

import org.jspecify.annotations.NullMarked;
