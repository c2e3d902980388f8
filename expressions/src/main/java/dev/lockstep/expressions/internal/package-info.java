/**
 * Typed expressions, the table of SQL functions, and their evaluation a column at a time. Imports blocks and kernels.
 */
@NullMarked
package dev.lockstep.expressions.internal;

import org.jspecify.annotations.NullMarked;
