/**
 * Follows a live database, whichever kind it is. Imports spi and delta-format, and neither a driver nor Debezium.
 *
 * <p>A kind of database implements {@link dev.lockstep.database.internal.Database} and the few interfaces that it hands out.
 * {@link dev.lockstep.database.internal.DatabaseFollower} shows a run whole: it connects, copies the first snapshot, reads the log, and
 * after a failure starts over from the store's position. {@code FollowedTables} passes the log's changes to the store, and has
 * a table repaired when a change does not fit it. {@code LateSnapshots} copies the tables that are wanted later, repairs among
 * them, beside the stream.
 */
@NullMarked
package dev.lockstep.database.internal;

import org.jspecify.annotations.NullMarked;
