/**
 * The steps from a plan as written to one that is cheap to maintain. Imports only plans and expressions.
 *
 * <p>Every step keeps a plan's rows and the kinds of its columns. No step makes an expression that can fail run on a
 * row that it would not otherwise have seen, unless that expression is a join's only key.
 */
@NullMarked
package dev.lockstep.sql.internal.rewrite;

import org.jspecify.annotations.NullMarked;
