/**
 * A live PostgreSQL as a source. Imports delta-format, Debezium and the JDBC driver.
 *
 * <p>{@link dev.lockstep.debezium.internal.PostgresSource} is the way in, and {@code Capture} shows a run whole: check
 * the set-up, copy a {@code Snapshot}, then pass the records of {@code EmbeddedDebezium} to a {@code
 * TransactionAssembler}. The other public classes are public only because Debezium creates them by name.
 */
@NullMarked
package dev.lockstep.debezium.internal;

import org.jspecify.annotations.NullMarked;
