/** The fence: finds DDL, which sends no event, and has each table that it changed redefined in place or repaired. */
@NullMarked
package dev.lockstep.postgres.source.internal.ddl;

import org.jspecify.annotations.NullMarked;
