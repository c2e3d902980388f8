/**
 * The requests and results of reads: queries, lookups by key, and a view's rows and deltas. Requests are immutable, and each
 * of their methods that sets something gives a new one.
 */
@NullMarked
package dev.lockstep.core.query;

import org.jspecify.annotations.NullMarked;
