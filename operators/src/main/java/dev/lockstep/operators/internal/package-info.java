/**
 * The operators, one a file, and the {@link dev.lockstep.operators.internal.Dataflow} that runs them. This module may
 * import delta-format, spi, expressions, plan and flow-transaction.
 *
 * <p>All streams keep one rule: no row is removed before it was added. Within a version, a row may be added and removed
 * again, and only the net counts.
 */
@NullMarked
package dev.lockstep.operators.internal;

import org.jspecify.annotations.NullMarked;
