/**
 * Debezium's JSON change events as a source, from a file, a stream or a DebeziumEngine of your own. This module imports
 * {@code spi}, {@code delta-format}, {@code mysql-ddl} and Jackson's core.
 */
@NullMarked
package dev.lockstep.debezium.json;

import org.jspecify.annotations.NullMarked;
