/**
 * A live PostgreSQL as a source. Imports delta-format, Debezium and the JDBC driver.
 *
 * <p>{@link dev.lockstep.postgres.source.internal.PostgresSource} is the way in, and {@code Capture} shows a run whole: check
 * the set-up, copy a {@code Snapshot}, then let a {@code Follower} pass the transactions of {@code EmbeddedDebezium} to
 * the {@code FollowedTables}. Beside the stream, a {@code TableJoin} takes on each table that is wanted later, and the
 * {@code CatalogWatch} looks for the DDL that no event shows: {@code SilentChanges} and the {@code PartitionWatch} find the
 * causes of repairs. Before streaming, {@code LogHistory} refuses a restored server and the {@code BacklogReview} settles what
 * happened during a stop, both through a {@code SlotPreview}. The other public classes are public only because Debezium
 * creates them by name.
 */
@NullMarked
package dev.lockstep.postgres.source.internal;

import org.jspecify.annotations.NullMarked;
