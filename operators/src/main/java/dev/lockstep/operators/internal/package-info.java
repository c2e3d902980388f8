/**
 * The operators, one a file, and the {@link dev.lockstep.operators.internal.Dataflow} that runs them. Imports the plan,
 * blocks and flow-transaction.
 *
 * <p>All streams keep one rule: no row is removed before it was added. Within a version, a row may be added and removed
 * again, and only the net counts.
 */
@NullMarked
package dev.lockstep.operators.internal;

import org.jspecify.annotations.NullMarked;
