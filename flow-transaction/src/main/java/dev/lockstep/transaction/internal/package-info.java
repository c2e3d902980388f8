/**
 * The source log, the versioned tables and operator state, and {@link
 * dev.lockstep.transaction.internal.FlowTransaction}, through which they are read and written. Imports the key-value
 * store and delta-format.
 */
@NullMarked
package dev.lockstep.transaction.internal;

import org.jspecify.annotations.NullMarked;
