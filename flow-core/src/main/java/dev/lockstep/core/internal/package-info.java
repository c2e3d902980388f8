/**
 * The engine: it activates views, ingests transactions, maintains the views and publishes their revisions. It is
 * synchronous, and {@link dev.lockstep.core.internal.Engine} shows a transaction's whole way. Imports every module but the
 * connectors and the command line.
 */
@NullMarked
package dev.lockstep.core.internal;

import org.jspecify.annotations.NullMarked;
