/** The functions and operators of dates, times and intervals, with {@code to_char}. */
@NullMarked
package dev.lockstep.expressions.internal.function.datetime;

import org.jspecify.annotations.NullMarked;
