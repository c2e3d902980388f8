/**
 * Debezium's envelope, and the settings of the connector that wrote it. {@code DebeziumEvent} is its only parser. Where
 * records must wait to be put in order, a {@code RecordHeader} keeps the fields that are needed for that.
 */
@NullMarked
package dev.lockstep.debezium.json.internal.event;

import org.jspecify.annotations.NullMarked;
