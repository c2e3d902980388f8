/** The way of a revision into PostgreSQL: netted, applied to its table, and committed with its position. */
@NullMarked
package dev.lockstep.postgres.sink.internal;

import org.jspecify.annotations.NullMarked;
