/**
 * The source that reads a file or a stream.
 *
 * <p>{@code EventFile} is the way in, and an {@code EventFileRun} is one run. A {@code RecordSplitter} splits the input into
 * records, a {@code RedeliveryFilter} drops those that come again, and a {@code TransactionGrouper} commits the rest. An
 * {@code EventFileBackfill} reads the input again for tables that are wanted later.
 */
@NullMarked
package dev.lockstep.debezium.json.internal.file;

import org.jspecify.annotations.NullMarked;
