/**
 * Typed expressions, their evaluation a column at a time, and the means to define a function: {@code Signature},
 * {@code Overload} and {@code ColumnLoop}. The functions themselves are in {@code function}, by family. This module
 * may import delta-format and spi.
 */
@NullMarked
package dev.lockstep.expressions.internal;

import org.jspecify.annotations.NullMarked;
