/** Reads the slot through embedded Debezium, and turns its records into transactions of row changes. */
@NullMarked
package dev.lockstep.postgres.source.internal.stream;

import org.jspecify.annotations.NullMarked;
