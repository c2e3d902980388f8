/**
 * A live PostgreSQL as a source. Imports database-source, postgres-client and the driver.
 *
 * <p>{@link dev.lockstep.postgres.source.internal.PostgresSource} is the way in. This package is what the shared follower asks
 * of PostgreSQL: {@code PostgresDatabase} connects and creates the slot, {@code PostgresLog} reads it, and
 * {@code PostgresFollowedTables} decodes its events. Each package below imports only those before it in this list: server,
 * catalog, setup, row, stream, slot, ddl, snapshot.
 */
@NullMarked
package dev.lockstep.postgres.source.internal;

import org.jspecify.annotations.NullMarked;
