/**
 * The source log, the versioned tables and operator state, and {@link dev.lockstep.transaction.internal.FlowTransaction},
 * the one door to them. Imports the key-value store and delta-format.
 */
@NullMarked
package dev.lockstep.transaction.internal;

import org.jspecify.annotations.NullMarked;
