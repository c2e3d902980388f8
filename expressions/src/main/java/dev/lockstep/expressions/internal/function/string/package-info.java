/** The functions of text and bytea, with LIKE and regular expressions. */
@NullMarked
package dev.lockstep.expressions.internal.function.string;

import org.jspecify.annotations.NullMarked;
