/**
 * Looks up a query's names, types it as PostgreSQL does, and builds the plan that says literally what was written. The
 * binders of clauses and terms are here, because they call each other. What they build on is in {@code value}, {@code
 * call} and {@code planning}.
 */
@NullMarked
package dev.lockstep.sql.internal.binder;

import org.jspecify.annotations.NullMarked;
