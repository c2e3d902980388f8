/**
 * The table of SQL functions and operators. Each package beneath holds one family, so a new function is one entry in
 * one of them.
 */
@NullMarked
package dev.lockstep.expressions.internal.function;

import org.jspecify.annotations.NullMarked;
