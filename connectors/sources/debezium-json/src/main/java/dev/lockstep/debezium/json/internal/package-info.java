/**
 * Reads Debezium's JSON change events from a file or a stream. Imports delta-format, and Jackson for embedded schemas and escapes.
 *
 * <p>{@link dev.lockstep.debezium.json.internal.EventFile} is the way in, and a {@code Feed} is one run. A {@code
 * RecordReader} cuts an {@code Input} into records and parses each into the one {@code Event}. {@code Boundaries} groups
 * events into transactions and {@code Capture} hands them over: {@code Tables} finds the {@code CapturedTable} of each,
 * which turns it into a {@code Change}. A {@code LateSnapshot} reads the input again for tables that are wanted later.
 *
 * <p>Records that come one by one, from Kafka or from a DebeziumEngine, are put in order by their {@code Envelope} and
 * then given to a {@code RecordSink}, which decodes them in the same way.
 */
@NullMarked
package dev.lockstep.debezium.json.internal;

import org.jspecify.annotations.NullMarked;
