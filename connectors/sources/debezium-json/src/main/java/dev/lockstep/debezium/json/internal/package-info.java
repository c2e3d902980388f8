/**
 * An event's way from bytes to the store. Each package imports only those before it here.
 *
 * <p>{@code input} reads a file or a stream as UTF-8, and {@code scan} finds the values in its JSON. {@code event} parses
 * Debezium's envelope, {@code value} decodes a row's cells, and {@code capture} turns events into batches of changes. {@code
 * file} and {@code adapter} put the events in order and commit them. The Kafka source does the same for topics, on top of
 * {@code event} and {@code capture}.
 */
@NullMarked
package dev.lockstep.debezium.json.internal;

import org.jspecify.annotations.NullMarked;
