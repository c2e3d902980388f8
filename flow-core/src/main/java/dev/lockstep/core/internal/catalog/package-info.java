/**
 * What a store captures and maintains, as immutable values, and the pure functions that lead from one catalog to the
 * next. Those that plan SQL to do so are in {@code activation}.
 */
@NullMarked
package dev.lockstep.core.internal.catalog;

import org.jspecify.annotations.NullMarked;
