/** A live PostgreSQL as an engine's source. */
@NullMarked
package dev.lockstep.debezium;

import org.jspecify.annotations.NullMarked;
