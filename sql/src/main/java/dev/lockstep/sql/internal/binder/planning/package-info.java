/**
 * Adds the operators that a bound clause needs. An aggregate, a window function or a subquery is a placeholder in an
 * expression until it gets its operators here.
 */
@NullMarked
package dev.lockstep.sql.internal.binder.planning;

import org.jspecify.annotations.NullMarked;
