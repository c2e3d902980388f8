/** Finds the DDL that sends no event, and has the tables repaired whose rows it may have changed. */
@NullMarked
package dev.lockstep.postgres.source.internal.ddl;

import org.jspecify.annotations.NullMarked;
