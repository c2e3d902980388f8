/**
 * The steps from a plan as written to one that is cheap to maintain. Imports only plans and expressions.
 *
 * <p>Every step keeps a plan's rows and the kinds of its columns. None shows an expression that can fail a row that it
 * would not have seen, except for a join that has no other key.
 */
@NullMarked
package dev.lockstep.sql.internal.rewrite;

import org.jspecify.annotations.NullMarked;
