/**
 * A live MySQL or MariaDB as a source. Imports database-source, debezium-engine, mysql-ddl, Debezium's connectors and the driver.
 *
 * <p>{@link dev.lockstep.mysql.source.internal.MySqlSource} is the way in. This package is what the shared follower asks of
 * MySQL: {@code MySqlDatabase} connects, {@code MySqlLog} reads the binary log, and {@code MySqlFollowedTables} and
 * {@code MySqlLateTable} decode it.
 */
@NullMarked
package dev.lockstep.mysql.source.internal;

import org.jspecify.annotations.NullMarked;
