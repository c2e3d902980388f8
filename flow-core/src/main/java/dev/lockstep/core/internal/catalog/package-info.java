/**
 * What a store captures and maintains, as immutable values, and the pure functions that lead from one catalog to the
 * next. Imports sql, operators, revisions and delta-format.
 */
@NullMarked
package dev.lockstep.core.internal.catalog;

import org.jspecify.annotations.NullMarked;
