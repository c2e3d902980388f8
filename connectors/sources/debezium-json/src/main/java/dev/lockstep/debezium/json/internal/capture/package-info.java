/**
 * Turns events that are already in order into changes and reports for the store.
 *
 * <p>{@code EventCapture} does so for the first snapshot and the stream, and {@code BackfillDecoder} for the earlier events
 * of a table that is wanted later. Both find an event's {@code TableDecoder} through a {@code TableRouter}, and write
 * through a {@code BatchingWriter}. The other classes work out what MySQL's DDL and cascades have changed with no event.
 */
@NullMarked
package dev.lockstep.debezium.json.internal.capture;

import org.jspecify.annotations.NullMarked;
