/** A live PostgreSQL as an engine's source. Imports delta-format and embedded Debezium. */
@NullMarked
package dev.lockstep.debezium;

import org.jspecify.annotations.NullMarked;
