/**
 * Looks up a query's names, types it as PostgreSQL does, and builds the plan that says literally what was written.
 * Imports the syntax, plans and expressions.
 */
@NullMarked
package dev.lockstep.sql.internal.binder;

import org.jspecify.annotations.NullMarked;
