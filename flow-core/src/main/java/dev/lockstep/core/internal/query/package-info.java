/**
 * Queries that run once. One is planned against a {@link dev.lockstep.core.internal.query.StoreSnapshot}, and computed by a
 * backfill on its caller's thread, in state of its own. An engine only hands out pages of its tables.
 */
@NullMarked
package dev.lockstep.core.internal.query;

import org.jspecify.annotations.NullMarked;
