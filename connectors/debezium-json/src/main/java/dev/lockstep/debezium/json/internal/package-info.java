/**
 * Reads Debezium's JSON change events from a file or a stream. Imports delta-format, and Jackson for embedded schemas and escapes.
 *
 * <p>{@link dev.lockstep.debezium.json.internal.EventFile} is the way in. A {@code RecordReader} cuts an {@code Input}
 * into records and parses each into the one {@code Event}. {@code Boundaries} groups events into transactions, {@code
 * Tables} finds the table of each, and its {@code RowDecoder} turns the images into rows.
 */
@NullMarked
package dev.lockstep.debezium.json.internal;

import org.jspecify.annotations.NullMarked;
